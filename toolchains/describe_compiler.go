package toolchains

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/system/proc"
	"github.com/tfwheel/tfwheel/internal/text/version"
)

// Macros returns the definitions that a compiler has for C++ under these flags. It fails if the compiler rejects one.
func Macros(ctx context.Context, compiler string, flags ...string) (string, error) {
	args := slices.Concat([]string{compiler}, flags, []string{"-xc++", "-E", "-dM", "-"})
	return proc.Cmd{Args: args, Stdin: strings.NewReader("#include <cstdio>\n")}.Text(ctx)
}

// describeCompiler reads the preprocessor's macros, which also proves that it has a C++ library.
func describeCompiler(ctx context.Context, path string) (Tool, error) {
	path, err := behindLauncher(path)
	if err != nil {
		return Tool{}, err
	}
	out, err := Macros(ctx, path)
	if err != nil {
		return Tool{}, err
	}
	tool := Tool{Kind: GCC, Path: path, Glibc: macroVersion(out, "__GLIBC__", "__GLIBC_MINOR__"), Libstdcxx: macroVersion(out, "_GLIBCXX_RELEASE")}
	if clang := macroVersion(out, "__clang_major__", "__clang_minor__", "__clang_patchlevel__"); clang != "" {
		linker, _ := proc.Ask(ctx, path, "-fuse-ld=lld", "-Wl,--version")
		tool.Kind, tool.Version, tool.LLD = Clang, clang, version.Find(linker)
		return tool, nil
	}
	tool.Version = macroVersion(out, "__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__")
	if tool.Version == "" {
		return Tool{}, errors.New("it is neither GCC nor clang")
	}
	assembler, _ := proc.Ask(ctx, path, "-Wa,--version", "-xassembler", "-c", os.DevNull, "-o", os.DevNull)
	tool.Assembler = version.Find(assembler)
	return tool, nil
}

func isLauncher(path string) bool {
	resolved, _ := filepath.EvalSymlinks(path)
	return slices.Contains([]string{"ccache", "sccache", "distcc", "icecc"}, filepath.Base(resolved))
}

// behindLauncher returns the compiler that a link to ccache or its like would run: the next of its name on PATH.
// ./configure and Bazel follow the link, and would take the launcher itself for the compiler.
func behindLauncher(path string) (string, error) {
	if !isLauncher(path) {
		return path, nil
	}
	name := regexp.MustCompile("^" + regexp.QuoteMeta(filepath.Base(path)) + "$")
	for _, other := range programs(filepath.SplitList(os.Getenv("PATH")), name) {
		if !isLauncher(other) {
			return other, nil
		}
	}
	return "", errors.New("it is a link to a compiler cache, and PATH has no compiler of its name")
}
