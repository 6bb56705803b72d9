package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/tfwheel/tfwheel/internal/command/doctor"
	"github.com/tfwheel/tfwheel/internal/format/recipe"
	"github.com/tfwheel/tfwheel/internal/format/wheel"
	"github.com/tfwheel/tfwheel/internal/tensorflow/fit"
	"github.com/tfwheel/tfwheel/internal/text/term"
)

func doctorCommand(r *result) *cli.Command {
	return &cli.Command{
		Name: "doctor", Usage: "report this machine's GPUs, toolchains, memory and disk, and what is wrong", ArgsUsage: "[WHEEL…]", Flags: flags(),
		Description: "It says whether a prebuilt package would do, and what each WHEEL would lack here.\n\nExample: tfwheel doctor --json",
		Action: func(c *cli.Context) error {
			report, err := examine(c)
			if err != nil {
				return err
			}
			r.fields, r.findings, r.findingsAreOutput = report, report.Findings, true
			r.text = func(out term.Printer) { printMachine(out, report) }
			for _, path := range c.Args().Slice() {
				info, inspectErr := wheel.Inspect(path)
				fits, checkErr := fit.Checker(c.Context, wheel.Machine{})
				if err := errors.Join(inspectErr, checkErr); err != nil {
					return err
				}
				r.findings.Add(report.CheckWheel(info, fits(info))...)
			}
			return nil
		},
	}
}

func examine(c *cli.Context) (doctor.Report, error) {
	s, err := openStore()
	if err != nil {
		return doctor.Report{}, err
	}
	site := &recipe.Recipe{}
	if err := site.Finish(recipe.CommandLine{}); err != nil {
		return doctor.Report{}, err
	}
	return doctor.Examine(c.Context, s, site), nil
}

func printMachine(out term.Printer, report doctor.Report) {
	m := report.Machine
	rows := [][]string{
		{"system", strings.TrimSpace(m.Platform() + " " + m.MacOS)},
		{"cores", fmt.Sprint(m.Cores)}, {"memory", fmt.Sprintf("%d MB available", m.MemoryMB)},
	}
	if m.OS == "linux" {
		rows = append(rows, []string{"glibc", cmp.Or(m.Glibc, "none")})
	}
	if m.CPULevel > 0 {
		rows = append(rows, []string{"CPU level", fmt.Sprintf("x86-64-v%d", m.CPULevel)})
	}
	for _, disk := range report.Disks {
		rows = append(rows, []string{"disk", fmt.Sprintf("%d MB free on %s at %s", disk.FreeMB, disk.Type, disk.Path)})
	}
	rows = append(rows, []string{"NVIDIA driver", cmp.Or(m.Driver, "none")})
	for _, gpu := range m.GPUs {
		rows = append(rows, []string{"GPU", gpu.Name + " " + gpu.Capability})
	}
	for _, gpu := range m.AMDGPUs {
		rows = append(rows, []string{"GPU", gpu.Name + " " + gpu.GFX})
	}
	var tools [][]string
	for _, tool := range report.Toolchains {
		tools = append(tools, []string{tool.Kind.Title(), cmp.Or(tool.Version, "-"), tool.Path})
	}
	out.Table("Machine", rows)
	out.Table("Toolchains", tools)
	out.Linef("")
}
