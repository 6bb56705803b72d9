// Command layers is the linter of imports: a package takes only from the rows below its own in docs/architecture.md.
package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/tfwheel/tfwheel/internal/system/proc"
)

const module = "github.com/tfwheel/tfwheel/"

var quoted = regexp.MustCompile("`([\\w/]+)`")

func main() {
	page, err := os.ReadFile("docs/architecture.md")
	var listing string
	if err == nil {
		env := proc.BaseEnv().Inherit("HOME", "GOCACHE", "GOPATH", "GOMODCACHE", "GOFLAGS", "GOTOOLCHAIN")
		listing, err = proc.Cmd{Args: []string{"go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./..."}, Env: env}.Text(context.Background())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	if found := violations(string(page), listing); len(found) > 0 {
		fmt.Fprintln(os.Stderr, strings.Join(found, "\n"))
		os.Exit(1)
	}
}

// family is the table's name for a package, which its subfolders share.
func family(path string) string {
	parts := strings.Split(strings.TrimPrefix(strings.TrimPrefix(path, module), "internal/"), "/")
	return strings.Join(parts[:min(len(parts), 2)], "/")
}

// violations takes a listing with a line for each package: its path, and those that it imports.
func violations(page, listing string) (found []string) {
	rows := map[string]int{}
	for i, line := range strings.Split(page, "\n") {
		if cells := strings.Split(line, "|"); len(cells) > 2 {
			for _, match := range quoted.FindAllStringSubmatch(cells[1], -1) {
				rows[family(match[1])] = i
			}
		}
	}
	for line := range strings.Lines(listing) {
		paths := strings.Fields(line)
		own := family(paths[0])
		if rows[own] == 0 {
			found = append(found, own+" has no row in docs/architecture.md")
			continue
		}
		for _, path := range paths[1:] {
			if other := family(path); strings.HasPrefix(path, module) && other != own && rows[other] <= rows[own] {
				found = append(found, own+" imports "+other+", which is not in a row below it")
			}
		}
	}
	return found
}
