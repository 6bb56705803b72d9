package toolchains

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"context"
	"debug/buildinfo"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tfwheel/tfwheel/internal/system/proc"
)

var bazelLabel = regexp.MustCompile(`(?m)^(?:build\.label=|Build label: |bazel )?(\d+\.\d+\.\d+\w*)`)

func describeBazel(ctx context.Context, path string) (Tool, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return Tool{}, err
	}
	if _, err := buildinfo.ReadFile(resolved); err == nil || strings.Contains(resolved, "bazelisk") {
		return Tool{}, errors.New("it is Bazelisk, which would download a Bazel of its own choosing")
	}
	// conda-forge's and Debian's bazel is a script, and the first splits arguments at spaces.
	if program := filepath.Join(filepath.Dir(resolved), "bazel-real"); filepath.Base(resolved) == "bazel" && exists(program) {
		path = program
	}
	label := bazelLabel.FindStringSubmatch(packedLabel(path))
	if label == nil {
		label = bazelLabel.FindStringSubmatch(printedLabel(ctx, path))
	}
	if label == nil {
		return Tool{}, errors.New("it gives no release number")
	}
	return Tool{Kind: Bazel, Path: path, Version: label[1]}, nil
}

// packedLabel reads the version from the zip archive that a Bazel binary ends in, where running it would take seconds.
func packedLabel(path string) string {
	binary, err := zip.OpenReader(path)
	if err != nil {
		return ""
	}
	defer binary.Close()
	if label, err := fs.ReadFile(binary, "build-label.txt"); err == nil {
		return string(label)
	}
	server, err := binary.Open("A-server.jar")
	if err != nil {
		return ""
	}
	defer func() { _ = server.Close() }()
	// Early Bazels have it only in this jar, whose index lies behind tens of megabytes. The label is among its first
	// members, right after its name.
	head, _ := io.ReadAll(io.LimitReader(server, 4<<10))
	_, deflated, _ := bytes.Cut(head, []byte("build-data.properties"))
	properties, _ := io.ReadAll(flate.NewReader(bytes.NewReader(deflated)))
	return string(properties)
}

func printedLabel(ctx context.Context, path string) string {
	scratch, err := os.MkdirTemp("", "tfwheel-bazel-")
	if err != nil {
		return ""
	}
	defer os.RemoveAll(scratch)
	env := proc.BaseEnv().Inherit("JAVA_HOME").With(proc.Env{"HOME": scratch})
	out, _ := proc.Cmd{Args: []string{path, "--version"}, Dir: scratch, Env: env}.Text(ctx)
	if !bazelLabel.MatchString(out) {
		out, _ = proc.Cmd{Args: []string{path, "--batch", "--output_user_root=" + scratch, "version"}, Dir: scratch, Env: env}.Text(ctx)
	}
	return out
}
