package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"github.com/tfwheel/tfwheel/internal/text/finding"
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
			if len(command.Subcommands) == 0 && !regexp.MustCompile(`Example.*tfwheel `+prefix+command.Name).MatchString(command.Description) {
				t.Errorf("the help of %s has no example", prefix+command.Name)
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

func TestDocsLinkToWhatExists(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	link, notInAnchor := regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`), regexp.MustCompile(`[^\w #\n-]`)
	for _, path := range append(pages, "../../README.md", "../../CONTRIBUTING.md") {
		for _, match := range link.FindAllStringSubmatch(page(t, strings.TrimPrefix(path, "../")), -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			text, _ := os.ReadFile(target)
			headings := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(string(text)), ""), " ", "-")
			if _, err := os.Stat(target); err != nil || match[2] != "" && !strings.Contains(headings, "#-"+match[2]+"\n") {
				t.Errorf("%s links to %s", path, match[0])
			}
		}
	}
}
