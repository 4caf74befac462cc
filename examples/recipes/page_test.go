package recipes

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestThePageShowsExactlyThisCode(t *testing.T) {
	t.Parallel()
	shown := make(map[string]bool)
	for _, block := range regexp.MustCompile("(?ms)^```(?:go|sql)\n(.*?)^```$").FindAllStringSubmatch(read(t, "../../docs/recipes.md"), -1) {
		shown[block[1]] = true
	}
	files, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	header := regexp.MustCompile(`(?s)^package recipes\n\n(import \(.*?\)\n\n|import .*?\n\n)?`)
	for _, name := range append(files, "schema.sql") {
		if name == "doc.go" || strings.HasSuffix(name, "_test.go") {
			continue
		}
		code := header.ReplaceAllString(read(t, name), "")
		if !shown[code] {
			t.Errorf("the page has no block that equals %s", name)
		}
		delete(shown, code)
	}
	for block := range shown {
		t.Errorf("no file has this block of the page:\n%s", block)
	}
}
