package main

import (
	"os"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"github.com/tfwheel/tfwheel/internal/finding"
)

func page(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../../docs/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestDocsHaveEveryFinding(t *testing.T) {
	text := page(t, "findings.md")
	for _, id := range finding.IDs() {
		if !strings.Contains(text, "| `"+string(id)+"` |") {
			t.Errorf("docs/findings.md lacks %s", id)
		}
	}
	if rows := strings.Count(text, "\n| `"); rows != len(finding.IDs()) {
		t.Errorf("docs/findings.md has %d ids, and there are %d", rows, len(finding.IDs()))
	}
}

func TestDocsHaveEveryCommandAndFlag(t *testing.T) {
	text := page(t, "commands.md")
	var visit func(prefix string, commands []*cli.Command)
	visit = func(prefix string, commands []*cli.Command) {
		for _, command := range commands {
			if !strings.Contains(text, "`"+prefix+command.Name) {
				t.Errorf("docs/commands.md lacks %s", prefix+command.Name)
			}
			for _, flag := range command.Flags {
				if !strings.Contains(text, "`--"+flag.Names()[0]+"`") {
					t.Errorf("docs/commands.md lacks --%s", flag.Names()[0])
				}
			}
			visit(command.Name+" ", command.Subcommands)
		}
	}
	visit("", commands(&result{}))
}
