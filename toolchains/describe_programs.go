package toolchains

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tfwheel/tfwheel/internal/proc"
	"github.com/tfwheel/tfwheel/internal/version"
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

// describeCompiler reads the preprocessor's macros, which also proves that it has a C++ library.
func describeCompiler(ctx context.Context, path string) (Tool, error) {
	out, err := proc.Cmd{Args: []string{path, "-xc++", "-E", "-dM", "-"}, Stdin: strings.NewReader("#include <cstdio>\n")}.Text(ctx)
	if err != nil {
		return Tool{}, err
	}
	tool := Tool{Kind: GCC, Path: path, Glibc: macroVersion(out, "__GLIBC__", "__GLIBC_MINOR__")}
	tool.Version = macroVersion(out, "__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__")
	if clang := macroVersion(out, "__clang_major__", "__clang_minor__", "__clang_patchlevel__"); clang != "" {
		tool.Kind, tool.Version = Clang, clang
		linker, _ := proc.Ask(ctx, path, "-fuse-ld=lld", "-Wl,--version")
		tool.LLD = version.Find(linker)
	}
	if tool.Version == "" {
		return Tool{}, errors.New("it is neither GCC nor clang")
	}
	return tool, nil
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
