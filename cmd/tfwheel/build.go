package main

import (
	"github.com/urfave/cli/v2"

	"github.com/tfwheel/tfwheel/internal/pipeline"
	"github.com/tfwheel/tfwheel/internal/term"
	"github.com/tfwheel/tfwheel/internal/verify"
)

// buildFields has the wheels, steps and checks of all builds together, and each Python's own report.
type buildFields struct {
	Wheels []pipeline.Wheel  `json:"wheels"`
	Steps  []pipeline.Step   `json:"steps"`
	Checks []verify.Check    `json:"checks"`
	Builds []pipeline.Report `json:"builds"`
}

func buildCommand(r *result) *cli.Command {
	return &cli.Command{
		Name: "build", Usage: "make the tested wheel or wheels", ArgsUsage: "[RECIPE]", Flags: flags(buildFlags...),
		Description: "It installs the toolchains that are missing, and refuses at once what would fail later.\n\n" +
			"Example: tfwheel build --ref v2.19.0 --python 3.11 --cuda 12.4 --capabilities 8.9",
		Action: func(c *cli.Context) error {
			r.fields = r.builds(nil)
			return withSession(c, c.Args().Slice(), func(s *pipeline.Session) error {
				r.fields = r.builds(s.Build(c.Context))
				return nil
			})
		},
	}
}

// builds takes in the reports' findings and text, and returns their fields.
func (r *result) builds(reports []pipeline.Report) buildFields {
	fields := buildFields{[]pipeline.Wheel{}, []pipeline.Step{}, []verify.Check{}, append([]pipeline.Report{}, reports...)}
	for _, report := range reports {
		fields.Wheels, fields.Steps = append(fields.Wheels, report.Wheels...), append(fields.Steps, report.Steps...)
		fields.Checks = append(fields.Checks, report.Checks...)
		r.findings.Add(report.Findings...)
	}
	r.text = func(out term.Printer) {
		for _, report := range reports {
			for _, wheel := range report.Wheels {
				out.Linef("%s", wheel.Path)
			}
			if report.Outputs != "" {
				out.Linef("%s", report.Outputs)
			}
			if report.Rejected != "" {
				out.Linef("The wheel that failed is kept as %s", report.Rejected)
			}
			if report.Findings.Failed() && report.Log != "" {
				out.Linef("The whole log is %s", report.Log)
			}
		}
	}
	return fields
}
