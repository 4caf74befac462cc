package content

import syntax "text/template/parse"

// piece is a text, or else the path of a field.
type piece struct {
	text []byte
	path []string
}

// plainPieces returns nil for a template that does anything else.
func plainPieces(root *syntax.ListNode) (pieces []piece) {
	for _, node := range root.Nodes {
		if text, ok := node.(*syntax.TextNode); ok {
			pieces = append(pieces, piece{text: text.Text})
			continue
		}
		action, ok := node.(*syntax.ActionNode)
		if !ok || len(action.Pipe.Decl) > 0 || len(action.Pipe.Cmds) > 1 || len(action.Pipe.Cmds[0].Args) > 1 {
			return nil
		}
		field, ok := action.Pipe.Cmds[0].Args[0].(*syntax.FieldNode)
		if !ok {
			return nil
		}
		pieces = append(pieces, piece{path: field.Ident})
	}
	return pieces
}

// run leaves all but strings to the template, so that it alone says what they print as.
func (c *compiled) run(out *boundedWriter, e *Fields, b *budget) error {
	for _, p := range c.plain {
		text, isString := e.stringAt(p.path)
		if p.path != nil && !isString {
			out.text = out.text[:0]
			return c.execute(out, e, b)
		}
		if out.text = append(append(out.text, p.text...), text...); len(out.text) > out.limit {
			return errFull
		}
	}
	if c.plain == nil {
		return c.execute(out, e, b)
	}
	return nil
}

func (e *Fields) stringAt(path []string) (string, bool) {
	var value any
	for depth, name := range path {
		switch members, _ := value.(map[string]any); {
		case depth > 0:
			value = members[name]
		case name == "Data":
			value = map[string]any(e.Data)
		case name == "Actor":
			value = e.Actor
		case name == "SourceID":
			value = e.SourceID
		}
	}
	text, ok := value.(string)
	return text, ok
}
