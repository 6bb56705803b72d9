package patches

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

var (
	toolchainBlock = regexp.MustCompile(`(?ms)^toolchain *\{.*?^\}`)
	linuxBlock     = regexp.MustCompile(`toolchain_identifier: *"[^"]*linux`)
	cxxFlagLine    = regexp.MustCompile(`(?m)^  cxx_flag: *("(?:[^"\\]|\\.)*").*\n`)
	quotedText     = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	cpuTest        = regexp.MustCompile(`\bcpu (==|!=|in) `)
	placeholder    = regexp.MustCompile(`%\{(\w+)\}`)
	addedFlags     = regexp.MustCompile(`(?m)^ *flag_groups = \[flag_group\(flags = \[(.*)\]\)\],  # added by tfwheel$`)
)

// CompilerFlags returns the edit that adds C++ flags to the Linux toolchain of the crosstool at path:
// a CROSSTOOL, its template, or a cc_toolchain_config.bzl. A flag that is there already is left out.
func CompilerFlags(tree fs.FS, path string, flags []string) (Edit, error) {
	before, err := fs.ReadFile(tree, path)
	if err != nil {
		return Edit{}, err
	}
	after, err := withUnixLines(before, func(text string) (string, error) {
		if strings.Contains(path, ".bzl") {
			return addToStarlark(text, flags)
		}
		return addToCrosstool(text, flags)
	})
	if err != nil {
		return Edit{}, &LayoutError{File: path, Problem: err.Error()}
	}
	return Edit{Path: path, Reason: "compiler flags " + strings.Join(flags, " "), Before: before, After: after}, nil
}

// LayoutError is a crosstool in a form that is not known.
type LayoutError struct{ File, Problem string }

func (e *LayoutError) Error() string { return "cannot add flags to " + e.File + ": " + e.Problem }

// FindingID returns the id under which tfwheel reports the error.
func (*LayoutError) FindingID() string { return "tree-unrecognised" }

// Fix returns the fix.
func (*LayoutError) Fix() string { return `Pass them as [bazel] flags = ["--cxxopt=FLAG"] instead.` }

// absent returns, quoted, the flags that present lacks, each once.
// A word with no dash belongs to the flag before it, as in -include x.h.
func absent(flags, present []string) []string {
	have := slices.Clone(present)
	for len(flags) > 0 {
		n := 1
		for n < len(flags) && !strings.HasPrefix(flags[n], "-") {
			n++
		}
		var quoted []string
		for _, word := range flags[:n] {
			quoted = append(quoted, strconv.Quote(word))
		}
		if nearest(have, quoted, 0, 0) < 0 {
			have = append(have, quoted...)
		}
		flags = flags[n:]
	}
	return have[len(present):]
}

func addToCrosstool(text string, flags []string) (string, error) {
	for _, span := range toolchainBlock.FindAllStringIndex(text, -1) {
		block := text[span[0]:span[1]]
		if !linuxBlock.MatchString(block) {
			continue
		}
		at, present := len(block)-1, []string{}
		for _, line := range cxxFlagLine.FindAllStringSubmatchIndex(block, -1) {
			at, present = line[1], append(present, block[line[2]:line[3]])
		}
		var added strings.Builder
		for _, quoted := range absent(flags, present) {
			added.WriteString("  cxx_flag: " + quoted + "\n")
		}
		return text[:span[0]+at] + added.String() + text[span[0]+at:], nil
	}
	return "", errors.New("it has no toolchain block for Linux")
}

const starlarkFeature = `[feature(
            name = "tfwheel_flags_%x",
            enabled = True,
            flag_sets = [flag_set(
                actions = ["c++-compile"],
                flag_groups = [flag_group(flags = [%s])],  # added by tfwheel
            )],
        )]`

func addToStarlark(text string, flags []string) (string, error) {
	// A template's %{name} is parsed as a name of the same length.
	file, err := build.ParseBzl("crosstool", placeholder.ReplaceAll([]byte(text), []byte("__${1}_")))
	if err != nil {
		return "", err
	}
	var features build.Expr
	build.Walk(file, func(x build.Expr, _ []build.Expr) {
		if call, ok := x.(*build.CallExpr); ok && strings.HasSuffix(file.Rule(call).Kind(), "create_cc_toolchain_config_info") {
			features = file.Rule(call).Attr("features")
		}
	})
	if features == nil || slices.ContainsFunc([]string{`"feature"`, `"flag_set"`, `"flag_group"`}, func(name string) bool {
		return !strings.Contains(text, name)
	}) {
		return "", errors.New("it makes no toolchain out of features with flag sets")
	}
	// Bazel reads % in a feature's flag as the start of a variable.
	flags = slices.Clone(flags)
	for i := range flags {
		flags[i] = strings.ReplaceAll(flags[i], "%", "%%")
	}
	present := quotedText.FindAllString(strings.Join(addedFlags.FindAllString(text, -1), ""), -1)
	added := strings.Join(absent(flags, present), ", ")
	if added == "" {
		return text, nil
	}
	name := sha256.Sum256([]byte(added))
	addition := fmt.Sprintf(starlarkFeature, name[:4], added)
	// ROCm's file makes only the Linux toolchain, and never asks which CPU it is for.
	if cpuTest.MatchString(text) {
		if !strings.Contains(text, `"local"`) {
			return "", errors.New("it makes no toolchain for the local CPU")
		}
		addition = "(" + addition + ` if ctx.attr.cpu == "local" else [])`
	}
	start, end := features.Span()
	existing := text[start.Byte:end.Byte]
	if _, binds := features.(*build.ConditionalExpr); binds {
		existing = "(" + existing + ")"
	}
	return text[:start.Byte] + existing + " + " + addition + text[end.Byte:], nil
}
