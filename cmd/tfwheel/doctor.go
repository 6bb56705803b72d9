package main

import (
	"cmp"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/tfwheel/tfwheel/internal/doctor"
	"github.com/tfwheel/tfwheel/internal/recipe"
	"github.com/tfwheel/tfwheel/internal/term"
)

func doctorCommand(r *result) *cli.Command {
	return &cli.Command{
		Name: "doctor", Usage: "report this machine's GPUs, toolchains, memory and disk, and what is wrong", Flags: flags(),
		Description: "Example: tfwheel doctor --json",
		Action: func(c *cli.Context) error {
			report, err := examine(c)
			if err == nil {
				r.fields, r.findings, r.findingsAreOutput = report, report.Findings, true
				r.text = func(out term.Printer) { printMachine(out, report) }
			}
			return err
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
		{"system", m.OS + "/" + m.Arch}, {"glibc", cmp.Or(m.Glibc, "none")},
		{"cores", fmt.Sprint(m.Cores)}, {"memory", fmt.Sprintf("%d MB available", m.MemoryMB)},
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
	var tools [][]string
	for _, tool := range report.Toolchains {
		tools = append(tools, []string{tool.Kind.Title(), cmp.Or(tool.Version, "-"), tool.Path})
	}
	out.Table("Machine", rows)
	out.Table("Toolchains", tools)
	out.Linef("")
}
