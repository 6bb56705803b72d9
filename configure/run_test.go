//go:build unix

package configure_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tfwheel/tfwheel/configure"
	"github.com/tfwheel/tfwheel/internal/dev/testtools"
	"github.com/tfwheel/tfwheel/toolchains"
)

type answers = map[string]string

// run fails the test if the script takes more than seconds.
func run(t *testing.T, dir string, a answers) (said string, err error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	err = configure.Run(ctx, configure.Options{
		Dir: dir, Answers: a, Env: answers{"PATH": os.Getenv("PATH"), "TMPDIR": t.TempDir()},
		Line: func(line string) { said += line + "\n" },
	})
	if ctx.Err() != nil {
		t.Fatalf("it hung after saying %q", said)
	}
	return said, err
}

func scriptIn(t *testing.T, text string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "configure"), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return dir
}

func wantQuestion(t *testing.T, err error, variable, text string) {
	t.Helper()
	question, ok := errors.AsType[*configure.QuestionError](err)
	if !ok || question.Variable != variable || !strings.Contains(err.Error(), text) {
		t.Errorf("got %#v; want the question %s, with %q", err, variable, text)
	}
}

func TestRunBash(t *testing.T) {
	a := answers{"TF_NEED_CUDA": "1", "TF_CUDNN_VERSION": "", "CUDA_TOOLKIT_PATH": "/", "PYTHON_LIB_PATH": "/my libraries"}
	said, err := run(t, "testdata/bash", a)
	if err != nil || !strings.HasSuffix(said, "libraries=/my libraries\nnot a question\nfinished: cuda=1 cudnn=\n") {
		t.Errorf("%v after %q", err, said)
	}

	a["CUDA_TOOLKIT_PATH"] = "/absent"
	_, err = run(t, "testdata/bash", a)
	if _, ok := errors.AsType[*configure.RunError](err); !ok || !strings.Contains(err.Error(), "no folder /absent") {
		t.Errorf("starting over at a question that may be left empty: %v", err)
	}

	a["TF_CUDNN_VERSION"] = "5"
	_, err = run(t, "testdata/bash", a)
	wantQuestion(t, err, "CUDA_TOOLKIT_PATH", `does not take CUDA_TOOLKIT_PATH="/absent"`)

	_, err = run(t, "testdata/bash", nil)
	wantQuestion(t, err, "TF_NEED_CUDA", `"Build with GPU support? [y/N]"`)
}

func TestRunPython(t *testing.T) {
	for _, version := range []string{"2.7", "3.11"} {
		t.Run(version, func(t *testing.T) {
			python := testtools.Install(t, toolchains.Request{Kind: toolchains.Python, Version: version}).Path
			said, err := run(t, "testdata/python", answers{"PYTHON_BIN_PATH": python, "TF_NEED_CUDA": "1", "TF_CUDNN_VERSION": ""})
			if err != nil || said != "path=\nfinished: cuda=1 cudnn=\n" {
				t.Errorf("%v after %q", err, said)
			}
			_, err = run(t, "testdata/python", answers{"PYTHON_BIN_PATH": python, "TF_NEED_CUDA": "1"})
			wantQuestion(t, err, "TF_CUDNN_VERSION", `"What about cuDNN?"`)
		})
	}
}

func TestAQuestionAskedAroundTheHooksStillFails(t *testing.T) {
	_, err := run(t, scriptIn(t, "echo 'Which colour?'\nwhile true; do builtin read -r colour; sleep 0.01; done"), nil)
	wantQuestion(t, err, "", "Which colour?")
}

func TestAFailedScriptIsQuoted(t *testing.T) {
	_, err := run(t, scriptIn(t, "echo 'swig is absent' >&2; exit 3"), nil)
	if _, ok := errors.AsType[*configure.RunError](err); !ok || !strings.Contains(err.Error(), "swig is absent") {
		t.Errorf("got %v", err)
	}
}
