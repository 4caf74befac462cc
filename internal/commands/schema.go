package commands

import "github.com/belfry/belfry/contract"

// The two schemas of a command.
const (
	InputSchema  = "input"
	OutputSchema = "output"
)

// SchemaPath is where one of the command's schemas is, in [contract.Schemas].
func (c Command) SchemaPath(side string) string {
	return "schemas/v1/" + c.Name + "." + side + ".schema.json"
}

// Schema returns one of the command's schemas. It is nil until `make generate` has run for a new command.
func (c Command) Schema(side string) []byte {
	schema, _ := contract.Schemas.ReadFile(c.SchemaPath(side))
	return schema
}
