package content

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"text/template"
	syntax "text/template/parse"

	"golang.org/x/text/language"

	"github.com/belfry/belfry/internal/locale"
	"github.com/belfry/belfry/internal/markup"
)

// parse compiles one template. It ends each action that prints with a check
// for absent data: missingkey=error would miss null, and would fail a test too.
// It also makes whatever can run more than once pay from the event's [budget].
func parse(name, source string, tag language.Tag, f field, markdown bool) (*compiled, error) {
	if source == "" {
		return nil, nil
	}
	tmpl, err := template.New(name).Funcs(functions(tag, nil, nil)).Parse(source)
	if err != nil {
		return nil, err
	}
	c := &compiled{template: tmpl, language: tag, direction: locale.DirectionOf(tag), field: f, markdown: markdown, plain: plainPieces(tmpl.Root)}
	var w rewriter
	for _, t := range tmpl.Templates() {
		w.list(t.Root, t == tmpl, t != tmpl)
	}
	if w.unknown != "" {
		return nil, fmt.Errorf("template: %s: there is no %s; templates see .Actor.ID, .Actor.Name, .EventType, .SourceType, .SourceID, .Parents and .Data", name, w.unknown)
	}
	if w.printsMarkdown && !markdown {
		return nil, fmt.Errorf("template: %s: markdown is only for the Body of an event type that has Markdown", name)
	}
	if w.printsTime && f.isURL {
		return nil, fmt.Errorf("template: %s: a link is the same for every reader, so it cannot use date, time or datetime", name)
	}
	return c, nil
}

// rewriter walks a template. Its methods' atRoot says that dot is the [Fields],
// and repeats that the list is inside a range or a defined template.
type rewriter struct {
	unknown string // a field that Fields does not have
	steps   int    // the cost of the list that is being walked, without the lists inside it

	printsTime, printsMarkdown bool
}

func (w *rewriter) list(list *syntax.ListNode, atRoot, repeats bool) {
	if list == nil {
		return
	}
	outer := w.steps
	w.steps = 1
	var nodes []syntax.Node
	for _, node := range list.Nodes {
		switch n := node.(type) {
		case *syntax.ActionNode:
			written := n.String()
			w.pipe(n.Pipe, atRoot)
			if len(n.Pipe.Decl) == 0 {
				appendCall(n.Pipe, "_printed", label(written))
			}
		case *syntax.IfNode:
			w.branch(&n.BranchNode, atRoot, repeats)
		case *syntax.WithNode:
			w.branch(&n.BranchNode, atRoot, repeats)
		case *syntax.RangeNode:
			w.branch(&n.BranchNode, atRoot, repeats)
			appendCall(n.Pipe, "_ranged", label("{{range "+n.Pipe.String()+"}}"))
		case *syntax.BreakNode, *syntax.ContinueNode:
			w.steps += 3 // text/template does these with a panic
		case *syntax.TemplateNode:
			if n.Pipe != nil {
				w.pipe(n.Pipe, atRoot)
			}
			nodes = append(nodes, silentCall(n.Pos, "_nest", 1), n)
			node = silentCall(n.Pos, "_nest", -1)
		}
		nodes = append(nodes, node)
	}
	if repeats {
		nodes = slices.Insert(nodes, 0, silentCall(list.Pos, "_spend", w.steps))
	}
	list.Nodes, w.steps = nodes, outer
}

func (w *rewriter) branch(n *syntax.BranchNode, atRoot, repeats bool) {
	w.pipe(n.Pipe, atRoot)
	w.list(n.List, atRoot && n.NodeType == syntax.NodeIf, repeats || n.NodeType == syntax.NodeRange)
	w.list(n.ElseList, atRoot, repeats)
}

func (w *rewriter) pipe(pipe *syntax.PipeNode, atRoot bool) {
	for _, command := range pipe.Cmds {
		w.steps += len(command.Args)
		for i, arg := range command.Args {
			command.Args[i] = w.operand(arg, atRoot)
		}
	}
}

func (w *rewriter) operand(node syntax.Node, atRoot bool) syntax.Node {
	switch n := node.(type) {
	case *syntax.IdentifierNode:
		w.printsTime = w.printsTime || isTime(markup.Kind(n.Ident))
		w.printsMarkdown = w.printsMarkdown || markup.Kind(n.Ident) == markdownNode
	case *syntax.PipeNode:
		w.pipe(n, atRoot)
	case *syntax.ChainNode:
		return w.forgiving(w.operand(n.Node, atRoot), n.Field)
	case *syntax.VariableNode:
		return w.forgiving(&syntax.VariableNode{NodeType: n.NodeType, Pos: n.Pos, Ident: n.Ident[:1]}, n.Ident[1:])
	case *syntax.FieldNode:
		if !atRoot {
			return w.forgiving(&syntax.DotNode{NodeType: syntax.NodeDot, Pos: n.Pos}, n.Ident)
		}
		if !eventHas(n.Ident) {
			w.unknown = n.String()
		}
		sure := min(len(n.Ident), 2) // .Data and .Actor are always objects
		return w.forgiving(&syntax.FieldNode{NodeType: n.NodeType, Pos: n.Pos, Ident: n.Ident[:sure]}, n.Ident[sure:])
	}
	return node
}

// forgiving reads fields from node, such that a field of null, a string, a number
// or a list is absent. The argument _end shows [explained] where the call ends.
func (w *rewriter) forgiving(node syntax.Node, fields []string) syntax.Node {
	w.steps += 2 * len(fields)
	for _, field := range fields {
		call := &syntax.PipeNode{NodeType: syntax.NodePipe, Pos: node.Position()}
		appendCall(call, "_object", node, &syntax.StringNode{Pos: call.Pos, Quoted: "_end"})
		node = &syntax.ChainNode{NodeType: syntax.NodeChain, Pos: call.Pos, Node: call, Field: []string{field}}
	}
	return node
}

// silentCall is {{if function n}}{{end}}, which prints nothing.
func silentCall(pos syntax.Pos, function string, n int) syntax.Node {
	pipe := &syntax.PipeNode{NodeType: syntax.NodePipe, Pos: pos}
	appendCall(pipe, function, &syntax.NumberNode{NodeType: syntax.NodeNumber, Pos: pos, IsInt: true, Int64: int64(n)})
	return &syntax.IfNode{BranchNode: syntax.BranchNode{NodeType: syntax.NodeIf, Pos: pos, Pipe: pipe, List: &syntax.ListNode{}}}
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

var addedCall = regexp.MustCompile(`executing "(?:[^"\\]|\\.)*" at <_\w+ "">: error calling _\w+: |\(_object (\. _end\))?| _end\)| at <_end>`)

// explained is a template's error, without the calls that parse added.
type explained struct{ cause error }

func (e explained) Error() string { return addedCall.ReplaceAllString(e.cause.Error(), "") }
func (e explained) Unwrap() error { return e.cause }
