package main

import (
	"cmp"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/tfwheel/tfwheel/internal/format/recipe"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/text/term"
)

func initCommand(r *result) *cli.Command {
	return &cli.Command{
		Name: "init", Usage: "write a commented recipe that fits this machine", ArgsUsage: "[RECIPE]", Flags: flags(),
		Description: "It never writes over a file.\n\nExample: tfwheel init && tfwheel plan",
		Action: func(c *cli.Context) error {
			path, err := recipeArgument(c.Args().Slice())
			if err != nil {
				return err
			}
			path = cmp.Or(path, recipe.DefaultName)
			if _, err := os.Lstat(path); err == nil {
				return usage("Name another file, or remove that one.", "%s exists already", path)
			}
			report, err := examine(c)
			if err == nil {
				err = store.WriteFile(path, []byte(report.Recipe()), 0o644)
			}
			if err == nil {
				r.fields = map[string]string{"path": path}
				r.text = func(out term.Printer) { out.Linef("Wrote %s. `tfwheel plan %[1]s` shows what it would do.", path) }
			}
			return err
		},
	}
}
