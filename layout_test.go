package belfry_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestNeitherCommandsNorAnotherExecutorImportsAnExecutor(t *testing.T) {
	t.Parallel()
	const internal = "github.com/belfry/belfry/internal/"
	executors := []string{"dispatch", "deliver", "upkeep"}
	for _, name := range append(slices.Clone(executors), "commands") {
		out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", internal+name).Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, executor := range executors {
			if executor != name && slices.Contains(strings.Fields(string(out)), internal+executor) {
				t.Errorf("%s imports %s", name, executor)
			}
		}
	}
}
