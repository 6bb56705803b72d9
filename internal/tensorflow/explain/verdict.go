package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// causes reports whether other is an error that follows from h.
func (h *hit) causes(other *hit) bool {
	r := h.rule
	if other.rule.Role != cause && other.rule.Role != guess || r.Within > 0 && (other.line < h.line || other.line > h.line+r.Within) {
		return false
	}
	return slices.Contains(r.Explains, other.rule.ID) || slices.Contains(r.Replaces, other.rule.ID)
}

// verdict orders the evidence: root causes by line, what follows from them, warnings, notes.
func (e *evidence) verdict() (finding.List, error) {
	var hits []*hit
	hasCause := e.failed
	for _, r := range e.book.rules {
		if h := e.hits[r]; h != nil && (r.Role != guess || !hasCause) {
			hits = append(hits, h)
			hasCause = hasCause || r.Role == guess
		}
	}
	type ranked struct {
		finding.Finding
		rank int
	}
	var all []ranked
	for _, h := range hits {
		if slices.ContainsFunc(hits, func(root *hit) bool { return root.causes(h) && slices.Contains(root.rule.Replaces, h.rule.ID) }) {
			continue
		}
		f, err := h.finding()
		if err != nil {
			return nil, err
		}
		rank := 0
		switch {
		case slices.ContainsFunc(hits, func(root *hit) bool { return root.causes(h) }):
			rank = 1
		case slices.ContainsFunc(hits, h.causes):
		case h.rule.Role == warning:
			f.Severity, rank = finding.Warning, 2
		case h.rule.Role == note:
			f.Severity, rank = finding.Note, 3
		}
		all = append(all, ranked{f, rank})
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Or(a.rank-b.rank, a.Line-b.Line) })
	list := finding.List{}
	for _, f := range all {
		if !list.Has(f.ID) {
			list = append(list, f.Finding)
		}
	}
	return list, nil
}

func (h *hit) finding() (finding.Finding, error) {
	var message, fix strings.Builder
	err := cmp.Or(h.rule.message.Execute(&message, h.values), h.rule.fix.Execute(&fix, h.values))
	return finding.Finding{
		ID: h.rule.ID, Severity: finding.Error, Message: message.String(), Fix: fix.String(), Line: h.line, Excerpt: h.excerpt,
	}, err
}
