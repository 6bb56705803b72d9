package main

import (
	"encoding/json"

	"github.com/urfave/cli/v2"

	"github.com/tfwheel/tfwheel/internal/format/recipe"
	"github.com/tfwheel/tfwheel/internal/text/term"
)

func schemaCommand(r *result) *cli.Command {
	return &cli.Command{
		Name: "schema", Usage: "print the recipe's JSON Schema, for editors", Flags: flags(),
		Description: "Editors find it by the line \"#:schema ./tfwheel.schema.json\" at the top of a recipe.\n\nExample: tfwheel schema > tfwheel.schema.json",
		Action: func(*cli.Context) error {
			r.fields = map[string]json.RawMessage{"recipe": recipe.Schema}
			r.text = func(out term.Printer) { out.Verbatim(string(recipe.Schema)) }
			return nil
		},
	}
}
