package term

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

const indent = "    "

// Findings prints the errors, then the warnings and the notes. Those of one id with one fix are one entry with a list.
func (p Printer) Findings(findings finding.List) {
	for _, severity := range []finding.Severity{finding.Error, finding.Warning, finding.Note} {
		rest := slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return f.Severity != severity })
		for len(rest) > 0 {
			first := rest[0]
			isAlike := func(f finding.Finding) bool { return f.ID == first.ID && f.Fix == first.Fix }
			p.entry(slices.DeleteFunc(slices.Clone(rest), func(f finding.Finding) bool { return !isAlike(f) }))
			rest = slices.DeleteFunc(rest, isAlike)
		}
	}
}

func (p Printer) entry(alike finding.List) {
	first := alike[0]
	lead := fmt.Sprintf("%s [%s]: ", p.paint(string(first.Severity), string(first.Severity)), first.ID)
	if len(alike) > 1 {
		p.Linef("%s%d of this kind", lead, len(alike))
		lead = "  - "
	}
	for _, f := range alike {
		p.Sentences(lead, f.Message)
		if f.Excerpt != "" && f.Line > 0 {
			p.Linef("%sline %d: %s", indent, f.Line, strings.ReplaceAll(f.Excerpt, "\n", "\n"+indent))
		}
		if f.Guess {
			p.Sentences(indent, "This is a guess: the same error can have other causes.")
		}
	}
	if !first.NeedsNothing() {
		p.Sentences(indent+"fix: ", first.Fix)
	}
}
