package content

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"text/template"
	syntax "text/template/parse"

	"golang.org/x/text/language"
)

// parse compiles one template. It ends each action that prints with a check
// for absent data: missingkey=error would miss null, and would fail a test too.
func parse(name, source string, tag language.Tag) (*compiled, error) {
	if source == "" {
		return nil, nil
	}
	tmpl, err := template.New(name).Funcs(functions(tag)).Parse(source)
	if err != nil {
		return nil, err
	}
	c := &compiled{Template: tmpl, plain: plainPieces(tmpl.Root)}
	var w rewriter
	for _, t := range tmpl.Templates() {
		w.list(t.Root, t == tmpl)
	}
	if w.unknown != "" {
		return nil, fmt.Errorf("template: %s: there is no %s; templates see .Actor.ID, .Actor.Name, .EventType, .SourceType, .SourceID, .Parents and .Data", name, w.unknown)
	}
	return c, nil
}

// rewriter walks a template. Its methods' atRoot says that dot is the [Fields].
type rewriter struct {
	unknown string // a field that an Fields does not have
}

func (w *rewriter) list(list *syntax.ListNode, atRoot bool) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch n := node.(type) {
		case *syntax.ActionNode:
			written := n.String()
			w.pipe(n.Pipe, atRoot)
			if len(n.Pipe.Decl) == 0 {
				appendCall(n.Pipe, "_printed", label(written))
			}
		case *syntax.IfNode:
			w.branch(&n.BranchNode, atRoot, atRoot)
			appendCall(n.Pipe, "_tested")
		case *syntax.WithNode:
			w.branch(&n.BranchNode, atRoot, false)
			appendCall(n.Pipe, "_tested")
		case *syntax.RangeNode:
			w.branch(&n.BranchNode, atRoot, false)
			appendCall(n.Pipe, "_ranged", label("{{range "+n.Pipe.String()+"}}"))
		case *syntax.TemplateNode:
			if n.Pipe != nil {
				w.pipe(n.Pipe, atRoot)
			}
		}
	}
}

func (w *rewriter) branch(n *syntax.BranchNode, atRoot, bodyAtRoot bool) {
	w.pipe(n.Pipe, atRoot)
	w.list(n.List, bodyAtRoot)
	w.list(n.ElseList, atRoot)
}

func (w *rewriter) pipe(pipe *syntax.PipeNode, atRoot bool) {
	for place, command := range pipe.Cmds {
		for i, arg := range command.Args {
			command.Args[i] = w.operand(arg, atRoot)
		}
		if name, ok := command.Args[0].(*syntax.IdentifierNode); ok && (name.Ident == "and" || name.Ident == "or") {
			testOperands(command.Args[1:], place > 0)
		}
	}
}

func (w *rewriter) operand(node syntax.Node, atRoot bool) syntax.Node {
	switch n := node.(type) {
	case *syntax.PipeNode:
		w.pipe(n, atRoot)
	case *syntax.ChainNode:
		return forgiving(w.operand(n.Node, atRoot), n.Field)
	case *syntax.VariableNode:
		return forgiving(&syntax.VariableNode{NodeType: n.NodeType, Pos: n.Pos, Ident: n.Ident[:1]}, n.Ident[1:])
	case *syntax.FieldNode:
		if !atRoot {
			return forgiving(&syntax.DotNode{NodeType: syntax.NodeDot, Pos: n.Pos}, n.Ident)
		}
		if !eventHas(n.Ident) {
			w.unknown = n.String()
		}
		sure := min(len(n.Ident), 2) // .Data and .Actor are always objects
		return forgiving(&syntax.FieldNode{NodeType: n.NodeType, Pos: n.Pos, Ident: n.Ident[:sure]}, n.Ident[sure:])
	}
	return node
}

// forgiving reads fields from node, such that a field of null, a string, a number
// or a list is absent. The argument _end shows [explain] where the call ends.
func forgiving(node syntax.Node, fields []string) syntax.Node {
	for _, field := range fields {
		call := &syntax.PipeNode{NodeType: syntax.NodePipe, Pos: node.Position()}
		appendCall(call, "_object", node, &syntax.StringNode{Pos: call.Pos, Quoted: "_end"})
		node = &syntax.ChainNode{NodeType: syntax.NodeChain, Pos: call.Pos, Node: call, Field: []string{field}}
	}
	return node
}

// testOperands makes 0.0 false to "and" and "or". They return their last operand
// untested, so it keeps its spelling. If a value is piped in, that is the last.
func testOperands(operands []syntax.Node, piped bool) {
	for i, operand := range operands {
		if piped || i < len(operands)-1 {
			wrapped := &syntax.PipeNode{NodeType: syntax.NodePipe, Pos: operand.Position()}
			appendCall(wrapped, "_tested", operand)
			operands[i] = wrapped
		}
	}
}

// label is an argument that error messages do not repeat.
func label(text string) syntax.Node { return &syntax.StringNode{Quoted: `""`, Text: text} }

func eventHas(path []string) bool {
	if path[0] == "Actor" && len(path) > 1 {
		return path[1] == "ID" || path[1] == "Name"
	}
	_, ok := reflect.TypeFor[Fields]().FieldByName(path[0])
	return ok
}

func appendCall(pipe *syntax.PipeNode, function string, args ...syntax.Node) {
	call := append([]syntax.Node{syntax.NewIdentifier(function).SetPos(pipe.Pos)}, args...)
	pipe.Cmds = append(pipe.Cmds, &syntax.CommandNode{NodeType: syntax.NodeCommand, Pos: pipe.Pos, Args: call})
}

var addedCall = regexp.MustCompile(`executing "[^"]*" at <_\w+ "">: error calling _\w+: |_tested |\(_object (\. _end\))?| _end\)| at <_end>`)

// explain takes the calls that parse added out of an error's text.
func explain(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(addedCall.ReplaceAllString(err.Error(), ""))
}
