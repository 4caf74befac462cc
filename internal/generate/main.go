// Command generate writes what follows from the command table and the contract's
// types: the module's methods, the JSON Schemas, OpenAPI and TypeScript types.
// Run it from the repository's root.
package main

import (
	"log"
	"os"
	"path/filepath"
)

// files is generated content by path.
type files map[string][]byte

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("generate: ", err)
	}
}

func run() error {
	out := make(files)
	for _, generate := range []func(files) error{methods, schemas, openAPI, typeScript} {
		if err := generate(out); err != nil {
			return err
		}
	}
	if err := os.RemoveAll("contract/schemas"); err != nil {
		return err
	}
	for path, content := range out {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
