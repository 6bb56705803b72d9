package configure

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tfwheel/tfwheel/internal/system/proc"
)

//go:embed hooks/read.bash hooks/sitecustomize.py
var hooks embed.FS

// saidLines is enough for the list of places in which a script looked for a library.
const saidLines = 15

// timeLimit ends a script that loops without asking. A real one takes seconds.
const timeLimit = 10 * time.Minute

// Options say where and how the script runs.
type Options struct {
	// Dir is the tree, which the script will write to.
	Dir string
	// Env is the script's whole environment, besides the answers.
	Env     map[string]string
	Answers map[string]string
	// Line, if set, sees each line that the script prints.
	Line func(string)
}

// Run runs ./configure to its end. A question that the answers do not settle gives a
// [*QuestionError] at once, and any other failure a [*RunError].
func Run(ctx context.Context, o Options) error {
	script, err := Read(os.DirFS(o.Dir))
	if err != nil {
		return &RunError{err}
	}
	dir, err := os.MkdirTemp(o.Env["TMPDIR"], "configure-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	stdin, err := installHooks(dir, script, o.Answers)
	if err != nil {
		return err
	}
	defer func() { _ = stdin.Close() }()
	env := proc.Env(o.Env).Prepend("PYTHONPATH", dir).With(proc.Env{
		"TFWHEEL_HOOKS": dir, "BASH_ENV": filepath.Join(dir, "read.bash"), "PYTHONUNBUFFERED": "1",
	})
	for variable, value := range o.Answers {
		if value != "" {
			env[variable] = value
		}
	}

	// A script that gets around the hooks still gives itself away by moving on in its input.
	errRead := errors.New("standard input was read")
	wasRead := func() bool { at, _ := stdin.Seek(0, io.SeekCurrent); return at > 0 }
	timed, stop := context.WithTimeoutCause(ctx, timeLimit, errors.New("it did not end within "+timeLimit.String()))
	defer stop()
	watched, cancel := context.WithCancelCause(timed)
	defer cancel(nil)
	go func() {
		for watched.Err() == nil && !wasRead() {
			time.Sleep(20 * time.Millisecond)
		}
		cancel(errRead)
	}()
	var said []string
	err = proc.Cmd{Args: []string{"bash", "./configure"}, Dir: o.Dir, Env: env, Stdin: stdin, Line: func(line string) {
		if strings.TrimSpace(line) != "" {
			said = append(said[max(0, len(said)-saidLines+1):], line)
		}
		if o.Line != nil {
			o.Line(line)
		}
	}}.Run(watched)

	if asked, readErr := os.ReadFile(filepath.Join(dir, "question")); readErr == nil || wasRead() {
		return script.questionError(o.Answers, string(asked), said)
	}
	if err != nil && ctx.Err() == nil {
		return &RunError{err}
	}
	return err
}

func installHooks(dir string, script *Script, answers map[string]string) (stdin *os.File, err error) {
	files, _ := fs.Sub(hooks, "hooks")
	err = errors.Join(os.CopyFS(dir, files), os.Mkdir(filepath.Join(dir, "answers"), 0o700),
		os.WriteFile(filepath.Join(dir, "stdin"), []byte("no answer\n"), 0o600))
	for variable, value := range answers {
		name := cmp.Or(script.typedInto[variable], filepath.Base(variable))
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, "answers", name), []byte(value+"\n"), 0o600))
	}
	if err != nil {
		return nil, err
	}
	return os.Open(filepath.Join(dir, "stdin"))
}

func (s *Script) questionError(answers map[string]string, asked string, said []string) error {
	variable, prompt, _ := strings.Cut(asked, "\n")
	failure := &QuestionError{Question: Question{variable, strings.TrimSpace(prompt)}, Said: said}
	// A shell script reads a yes or no into a scratch variable; the one to set is in the test before it.
	if i := slices.IndexFunc(s.Questions, func(q Question) bool { return q.matches(failure.Prompt) }); i >= 0 && !s.asks(variable) {
		failure.Variable = s.Questions[i].Variable
	}
	failure.Answer, failure.Rejected = answers[failure.Variable]
	if failure.Rejected && failure.Answer == "" && strings.Contains(strings.ToLower(failure.Prompt), "empty") {
		// Nothing is wrong with an empty answer here: the script starts over because an earlier one failed.
		return &RunError{fmt.Errorf("it does not take its answers, and starts over. It had said:\n%s", strings.Join(said, "\n"))}
	}
	return failure
}

var shellVariable = regexp.MustCompile(`\\\$(\w+|\\\{\w+\\\})`)

// matches reports whether a prompt as printed is this question's, with its variables filled in.
func (q Question) matches(printed string) bool {
	pattern := shellVariable.ReplaceAllString(regexp.QuoteMeta(q.Prompt), ".*")
	matched, _ := regexp.MatchString("^"+pattern+"$", printed)
	return matched && q.Prompt != ""
}
