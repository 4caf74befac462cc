package main

import (
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// readInput calls read with the text of a file, or of standard input for "-".
func (s *session) readInput(path string, read func(text io.Reader) error) error {
	input := s.stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		input = file
	}
	// Bytes that are not UTF-8 pass as they are, to be refused instead of replaced.
	return read(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
}
