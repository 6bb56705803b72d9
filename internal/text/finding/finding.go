// Package finding is the one kind of problem report: a stable id, a cause and a fix.
//
// A check before the build, a wheel inspection and a failed log all give the same
// [ID] for the same cause. A [Finding] is also an error, so it travels up through
// ordinary returns, and [From] recovers it at the top.
package finding

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// Severity says whether a finding stops the work.
type Severity string

// The severities, gravest first.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Finding is one problem.
type Finding struct {
	ID       ID       `json:"id"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Fix      string   `json:"fix"`
	// Line and Excerpt point into a log, where the finding came from one.
	Line    int    `json:"line,omitempty"`
	Excerpt string `json:"excerpt,omitempty"`
	// Guess says that the excerpt can have other causes than this one.
	Guess bool `json:"guess,omitempty"`
}

// Errorf starts a finding that stops the work.
func Errorf(id ID, format string, args ...any) Finding {
	return Finding{ID: id, Severity: Error, Message: fmt.Sprintf(format, args...)}
}

// Warnf starts a finding that the work goes on past.
func Warnf(id ID, format string, args ...any) Finding {
	return Finding{ID: id, Severity: Warning, Message: fmt.Sprintf(format, args...)}
}

// Notef starts a finding that only informs.
func Notef(id ID, format string, args ...any) Finding {
	return Finding{ID: id, Severity: Note, Message: fmt.Sprintf(format, args...)}
}

// WithFix returns f with its fix.
func (f Finding) WithFix(format string, args ...any) Finding {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}

func (f Finding) Error() string { return f.Message }

// List is several findings, and an error that carries them all.
type List []Finding

func (l List) Error() string {
	errs := make([]error, len(l))
	for i, f := range l {
		errs[i] = f
	}
	return fmt.Sprint(errors.Join(errs...))
}

// Failed reports whether any finding is an error.
func (l List) Failed() bool {
	return slices.ContainsFunc(l, func(f Finding) bool { return f.Severity == Error })
}

// Has reports whether any finding has this id.
func (l List) Has(id ID) bool {
	return slices.ContainsFunc(l, func(f Finding) bool { return f.ID == id })
}

// Add appends the findings that l does not hold yet.
func (l *List) Add(more ...Finding) {
	for _, f := range more {
		// A full disk fails everything after it, which need not be told.
		if !slices.Contains(*l, f) && (f.ID != DiskFull || !slices.ContainsFunc(*l, func(told Finding) bool { return told.ID == DiskFull && told.Severity == Error })) {
			*l = append(*l, f)
		}
	}
}

// Allow returns l with the errors of these ids lowered to warnings.
func (l List) Allow(ids []string) List {
	allowed := slices.Clone(l)
	for i, f := range allowed {
		if f.Severity == Error && slices.Contains(ids, string(f.ID)) {
			allowed[i].Severity = Warning
			allowed[i].Message += " (allowed)"
		}
	}
	return allowed
}

// typed is how the public packages, which cannot show this one, name their problems.
type typed interface {
	error
	FindingID() string
	Fix() string
}

// diskTroubles are known by their words, since they also reach us in what other programs print.
var diskTroubles = []struct {
	words *regexp.Regexp
	id    ID
	fix   string
}{
	{regexp.MustCompile(`(?i)no space left on device|disk quota exceeded|not enough space on the disk`), DiskFull,
		"Free some room, as with `tfwheel cache prune`, or move the cache with TFWHEEL_CACHE, and run again."},
	{regexp.MustCompile(`(?i)read-only file system`), PathUnsupported, "Mount it for writing, or name another folder; TFWHEEL_CACHE moves the cache."},
}

// NeedsNothing reports whether the finding only tells of something that was dealt with.
func (f Finding) NeedsNothing() bool { return strings.HasPrefix(f.Fix, "Nothing to do") }

// From returns the findings that err carries, or one that quotes it.
func From(err error) List {
	found := slices.Clone(carriedBy(err))
	for i, f := range found {
		for _, trouble := range diskTroubles {
			if f.Severity == Error && f.ID != trouble.id && trouble.words.MatchString(f.Message) {
				found[i].ID, found[i].Fix = trouble.id, trouble.fix
			}
		}
	}
	return found
}

func carriedBy(err error) List {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all List
		for _, part := range joined.Unwrap() {
			all.Add(carriedBy(part)...)
		}
		return all
	}
	if list, ok := errors.AsType[List](err); ok {
		return list
	}
	if f, ok := errors.AsType[Finding](err); ok {
		f.Message = err.Error()
		return List{f}
	}
	if t, ok := errors.AsType[typed](err); ok {
		return List{{ID: ID(t.FindingID()), Severity: Error, Message: err.Error(), Fix: t.Fix()}}
	}
	if errors.Is(err, fs.ErrPermission) {
		return List{Errorf(PathUnsupported, "%v", err).WithFix("Give this user the right to that path. A cache that another user has filled is theirs; TFWHEEL_CACHE moves it.")}
	}
	return List{Errorf(Unknown, "%v", err).WithFix("Correct what the message names and run again; finished work is kept.")}
}

// Interruption is the error of a command that a signal has ended.
func Interruption() Finding {
	return Errorf(Interrupted, "interrupted").WithFix("Run the same command again; it goes on from here.")
}
