package belfry_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestTheLibraryCompilesNothingThatOnlyTheServerNeeds(t *testing.T) {
	t.Parallel()
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".", "./belfrytest", "./channel/...", "./emitter", "./sqltx").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, prefix := range []string{
		"github.com/MicahParks/", "github.com/prometheus/", "google.golang.org/grpc", "google.golang.org/protobuf",
		"go.opentelemetry.io/contrib/", "go.opentelemetry.io/otel/exporters/", "go.opentelemetry.io/otel/sdk",
	} {
		if strings.Contains(string(out), prefix) {
			t.Errorf("the library imports %s", prefix)
		}
	}
}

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
