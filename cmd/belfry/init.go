package main

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

//go:embed starter.yaml
var starter []byte

const nextSteps = `Wrote %s. Next:

  export DATABASE_URL=postgres://user:password@localhost:5432/app
  export BELFRY_JWT_KEY=$(openssl rand -base64 32)
  belfry serve --migrate%s`

type initCommand struct{}

func (initCommand) Help() string {
	return "The file works as it is, with an inbox. Its comments show how to add the rest. An existing file is never overwritten."
}

func (initCommand) Run(s *session) error {
	file, err := os.OpenFile(s.path(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already; name another file with --config", s.path())
	} else if err != nil {
		return err
	}
	_, err = file.Write(starter)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	var flag string
	if s.configPath != "" {
		flag = " --config " + s.configPath
	}
	return s.print(map[string]string{"file": s.path()}, fmt.Sprintf(nextSteps, s.path(), flag))
}
