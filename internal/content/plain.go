package content

import (
	"net/url"
	syntax "text/template/parse"

	"github.com/belfry/belfry/internal/markup"
)

// piece is a text, or else the path of a field, which may go through one of plainFunctions.
type piece struct {
	text     []byte
	path     []string
	function string
}

var plainFunctions = map[string]bool{"pathescape": true, "date": true, "time": true, "datetime": true, "markdown": true}

// plainPieces returns nil for a template that does anything else.
func plainPieces(root *syntax.ListNode) (pieces []piece) {
	for _, node := range root.Nodes {
		if text, ok := node.(*syntax.TextNode); ok {
			pieces = append(pieces, piece{text: text.Text})
			continue
		}
		action, ok := node.(*syntax.ActionNode)
		if !ok || len(action.Pipe.Decl) > 0 || len(action.Pipe.Cmds) > 1 {
			return nil
		}
		var p piece
		args := action.Pipe.Cmds[0].Args
		if name, ok := args[0].(*syntax.IdentifierNode); ok && len(args) == 2 && plainFunctions[name.Ident] {
			p.function, args = name.Ident, args[1:]
		}
		field, ok := args[0].(*syntax.FieldNode)
		if !ok || len(args) > 1 {
			return nil
		}
		p.path = field.Ident
		pieces = append(pieces, p)
	}
	return pieces
}

// run leaves all but good strings to the template, so that it alone says what the rest print as.
func (c *compiled) run(out *output, e *Fields, b *budget) (err error) {
	out.reset(c)
	if c.plain == nil {
		return c.execute(out, e, b)
	}
	for _, p := range c.plain {
		kind := markup.Kind(p.function)
		switch text, isString := e.stringAt(p.path); {
		case p.path == nil:
			_, err = out.Write(p.text)
		case !isString || isTime(kind) && !out.fitsTime(kind, text):
			out.reset(c)
			return c.execute(out, e, b)
		case p.function == "pathescape":
			err = out.printText(valuePart, url.PathEscape(text))
		default:
			err = out.printText(kind, text)
		}
		if err != nil {
			return err
		}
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
