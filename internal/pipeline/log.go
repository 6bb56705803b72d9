package pipeline

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/explain"
	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/report"
	"github.com/tfwheel/tfwheel/internal/store"
)

// buildLog keeps every line of a build. Those from before it has a file wait in memory.
type buildLog struct {
	file  *os.File
	early strings.Builder
	at    position
}

type position struct {
	offset int64
	line   int
}

func (l *buildLog) open(path string) (err error) {
	// The last run's file may live on as the compile log.
	_ = os.Remove(path)
	if l.file, err = os.Create(path); err == nil {
		_, err = l.file.WriteString(l.early.String())
	}
	return err
}

func (l *buildLog) line(text string) {
	l.at.offset, l.at.line = l.at.offset+int64(len(text))+1, l.at.line+1
	if l.file == nil {
		l.early.WriteString(text + "\n")
		return
	}
	// A full disk fails the build in its own right.
	_, _ = l.file.WriteString(text + "\n")
}

// refusals logs why a build ended before it ran a program whose output would say so.
func (l *buildLog) refusals(findings finding.List) {
	for _, f := range findings {
		if f.Severity == finding.Error {
			l.line("error " + string(f.ID) + ": " + f.Message)
		}
	}
}

func (l *buildLog) copyTo(w io.Writer) error {
	var all io.Reader = strings.NewReader(l.early.String())
	if l.file != nil {
		all = io.NewSectionReader(l.file, 0, l.at.offset)
	}
	_, err := io.Copy(w, all)
	return err
}

func (l *buildLog) mark() position { return l.at }

func (l *buildLog) close() {
	if l.file != nil {
		_ = l.file.Close()
	}
}

// explain returns the causes of a failure, from what was logged since mark. Where no rule knows one, it has the id fallback.
func (l *buildLog) explain(mark position, fallback finding.ID, failure error) finding.List {
	causes, _ := explain.Log(io.NewSectionReader(l.file, mark.offset, l.at.offset-mark.offset))
	for i := range causes {
		causes[i].Line += mark.line
		if causes[i].ID == finding.Unknown {
			causes[i].ID = fallback
		}
	}
	if !causes.Failed() {
		causes.Add(finding.Errorf(fallback, "%v", failure).WithFix("The whole log is %s.", l.file.Name()))
	}
	return causes
}

// compileLog is the slot's log of the last run in which Bazel had work to do for the wheel.
const compileLog = "compile.log"

// compiled reports whether Bazel had work to do in this run, and finished it.
func (b *build) compiled() bool {
	return slices.ContainsFunc(b.report.Steps, func(s report.Step) bool { return s.Name == "bazel" && s.Status == report.Ran })
}

// keepCompileLog gives this run's log a second name, which outlasts the runs that compile nothing.
func (b *build) keepCompileLog() {
	if !b.compiled() || !b.plan.MakesWheel() {
		return
	}
	kept := b.slot.In(compileLog)
	_ = os.Remove(kept)
	if os.Link(b.report.Log, kept) != nil {
		_ = store.Write(kept, 0o644, b.log.copyTo)
	}
}
