package toolchains

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tfwheel/tfwheel/internal/system/proc"
	"github.com/tfwheel/tfwheel/internal/text/version"
)

//go:embed describe_python.py
var pythonProbe string

func describePython(ctx context.Context, path string) (Tool, error) {
	out, err := proc.Ask(ctx, path, "-s", "-B", "-c", pythonProbe)
	if err != nil {
		return Tool{}, err
	}
	tool := Tool{Kind: Python, Path: path}
	return tool, json.Unmarshal([]byte(out), &tool)
}

// macroVersion joins the values of numeric macros, as far as C text defines them.
func macroVersion(text string, macros ...string) string {
	var numbers []string
	for _, macro := range macros {
		match := regexp.MustCompile(`#\s*define\s+` + macro + `\s+(\d+)`).FindStringSubmatch(text)
		if match == nil {
			break
		}
		numbers = append(numbers, match[1])
	}
	return strings.Join(numbers, ".")
}

var javaVersion = regexp.MustCompile(`version "(?:1\.)?([\d._]+)`)

func describeJDK(ctx context.Context, home string) (Tool, error) {
	if exists(home, "lib", "jvm", "bin") {
		home = filepath.Join(home, "lib", "jvm")
	}
	tool := Tool{Kind: JDK, Path: home}
	err := proc.Cmd{Args: []string{filepath.Join(home, "bin", "java"), "-version"}, Line: func(line string) {
		if match := javaVersion.FindStringSubmatch(line); match != nil {
			tool.Version = strings.ReplaceAll(match[1], "_", ".")
		}
	}}.Run(ctx)
	if err == nil && (tool.Version == "" || len(glob(home, "bin", "javac*")) == 0) {
		err = errors.New("it has no javac")
	}
	return tool, err
}

func describeProgram(ctx context.Context, kind Kind, path string) Tool {
	tool := Tool{Kind: kind, Path: path}
	// conda takes a second to start, and its version decides nothing.
	if kind != Conda {
		flag := "--version"
		if kind == SWIG {
			flag = "-version"
		}
		out, _ := proc.Ask(ctx, path, flag)
		tool.Version = version.Find(out)
	}
	return tool
}
