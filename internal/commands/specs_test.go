package commands_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/belfry/belfry/internal/commands"
)

var specSections = []string{
	"Permission Scope", "Overview", "Business Rules", "Process Flow", "External Dependencies", "Error Scenarios", "Test Cases",
}

func TestEveryCommandHasASpecWhoseCasesAreTested(t *testing.T) {
	t.Parallel()
	tested := subtestNames(t)
	for _, command := range commands.Table {
		t.Run(command.Name, func(t *testing.T) {
			name := strings.ToUpper(command.Name[:1]) + command.Name[1:] + ".md"
			text, err := os.ReadFile(filepath.Join("..", "..", "specs", name))
			if err != nil {
				t.Fatal(err)
			}
			sections := make(map[string]string)
			for _, section := range strings.Split(string(text), "\n## ")[1:] {
				heading, body, _ := strings.Cut(section, "\n")
				sections[heading] = strings.TrimSpace(body)
			}
			for _, heading := range specSections {
				if sections[heading] == "" {
					t.Errorf("%s lacks the section %q", name, heading)
				}
			}
			if !strings.Contains(sections["Permission Scope"], command.Scope) {
				t.Errorf("%s does not name the scope %s", name, command.Scope)
			}
			cases := strings.Split("\n"+sections["Test Cases"], "\n- ")[1:]
			if len(cases) == 0 {
				t.Errorf("%s lists no test case", name)
			}
			for _, item := range cases {
				item, _, _ = strings.Cut(item, "\n\n")
				if item = strings.Join(strings.Fields(item), " "); !tested[item] {
					t.Errorf("%s: no subtest is named %q", name, item)
				}
			}
		})
	}
}

func TestTheManualListsEveryCommand(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join("..", "..", "docs", "commands.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, command := range commands.Table {
		if !strings.Contains(string(page), "\n| [`"+command.Name+"`]") {
			t.Errorf("docs/commands.md has no row for %s", command.Name)
		}
	}
}

// subtestNames finds the string literals that this package's tests give to t.Run,
// and those that can name a row of a table: its key, or its first field.
func subtestNames(t *testing.T) map[string]bool {
	t.Helper()
	names := make(map[string]bool)
	note := func(e ast.Expr) {
		if literal, ok := e.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			name, _ := strconv.Unquote(literal.Value) // cannot fail: it has been parsed
			names[name] = true
		}
	}
	paths, _ := filepath.Glob("*_test.go") // cannot fail: the pattern is sound
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			switch n := node.(type) {
			case *ast.CallExpr:
				if method, ok := n.Fun.(*ast.SelectorExpr); ok && method.Sel.Name == "Run" && len(n.Args) == 2 {
					note(n.Args[0])
				}
			case *ast.KeyValueExpr:
				note(n.Key)
			case *ast.CompositeLit:
				if n.Type != nil || len(n.Elts) == 0 { // a row leaves its type out
					continue
				}
				first := n.Elts[0]
				if field, ok := first.(*ast.KeyValueExpr); ok {
					first = field.Value
				}
				note(first)
			}
		}
	}
	return names
}
