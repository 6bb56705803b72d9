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
	cxxFlagLine    = regexp.MustCompile(`(?m)^  cxx_flag: *(".*").*\n`)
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

// Fix returns the mend.
func (*LayoutError) Fix() string { return `Pass them as [bazel] flags = ["--cxxopt=FLAG"] instead.` }

// absent returns the quoted flags that have holds not yet, each once.
// Bazel reads % in a crosstool's flag as the start of a variable.
func absent(flags []string, have func(quoted string) bool) []string {
	var quoted []string
	for _, flag := range flags {
		if q := strconv.Quote(strings.ReplaceAll(flag, "%", "%%")); !have(q) && !slices.Contains(quoted, q) {
			quoted = append(quoted, q)
		}
	}
	return quoted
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
		for _, quoted := range absent(flags, func(q string) bool { return slices.Contains(present, strings.ReplaceAll(q, "%%", "%")) }) {
			// A plain cxx_flag is not expanded.
			added.WriteString("  cxx_flag: " + strings.ReplaceAll(quoted, "%%", "%") + "\n")
		}
		return text[:span[0]+at] + added.String() + text[span[0]+at:], nil
	}
	return "", errors.New("it has no toolchain block for Linux")
}

const starlarkFeature = ` + ([feature(
            name = "tfwheel_flags_%x",
            enabled = True,
            flag_sets = [flag_set(
                actions = ["c++-compile"],
                flag_groups = [flag_group(flags = [%s])],  # added by tfwheel
            )],
        )] if ctx.attr.cpu == "local" else [])`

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
	if features == nil || !strings.Contains(text, "ctx.attr.cpu") || !strings.Contains(text, `"local"`) {
		return "", errors.New("it makes no toolchain with features for the local CPU")
	}
	present := strings.Join(addedFlags.FindAllString(text, -1), "")
	added := strings.Join(absent(flags, func(q string) bool {
		return strings.Contains(present, "["+q) || strings.Contains(present, ", "+q)
	}), ", ")
	if added == "" {
		return text, nil
	}
	_, end := features.Span()
	name := sha256.Sum256([]byte(added))
	return text[:end.Byte] + fmt.Sprintf(starlarkFeature, name[:4], added) + text[end.Byte:], nil
}
