package configure

import (
	"cmp"
	"fmt"
	"strings"
)

// QuestionError is a question that had no answer, or whose answer the script would not take.
type QuestionError struct {
	Question
	Rejected bool
	Answer   string
	// Said is what the script printed last.
	Said []string
}

func (e *QuestionError) Error() string {
	text := "./configure asks a question that has no answer"
	if e.Rejected {
		text = fmt.Sprintf("./configure does not take %s=%q, and asks again", e.Variable, e.Answer)
	}
	if e.Prompt != "" {
		text += `: "` + e.Prompt + `"`
	}
	if len(e.Said) > 0 {
		text += "\nIt had said:\n" + strings.Join(e.Said, "\n")
	}
	return text
}

// FindingID returns the id under which tfwheel reports the error.
func (*QuestionError) FindingID() string { return "configure-unanswered" }

// Fix returns the fix.
func (e *QuestionError) Fix() string {
	return fmt.Sprintf(`Answer it in the recipe: [configure] %s = "…"`, cmp.Or(e.Variable, "ITS_VARIABLE"))
}

// RunError is a script that failed by itself.
type RunError struct{ Cause error }

func (e *RunError) Error() string { return "./configure failed: " + e.Cause.Error() }

func (e *RunError) Unwrap() error { return e.Cause }

// FindingID returns the id under which tfwheel reports the error.
func (*RunError) FindingID() string { return "configure-failed" }

// Fix returns the fix.
func (*RunError) Fix() string {
	return "Correct what it names. `tfwheel plan` shows the answers, and [configure] in the recipe changes any of them."
}
