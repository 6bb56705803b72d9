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
	if !other.rule.findsError() || h.inWarning && !other.inWarning {
		return false
	}
	if r.Within > 0 && (other.line < h.line || other.line > h.line+r.Within) {
		return false
	}
	return slices.Contains(r.Explains, other.rule.ID) || slices.Contains(r.Replaces, other.rule.ID)
}

// isFailure reports whether h is an error after which the tool did not simply go on.
func (h *hit) isFailure() bool { return h.rule.findsError() && !h.isAside() }

// reported returns the hits without the guesses that yield: all of them if there is a cause,
// and otherwise all but the first, and the first that is an aside.
func (e *evidence) reported() []*hit {
	var hits []*hit
	hasFailure, hasAside := e.failed, e.failed
	for _, r := range e.book.rules {
		h := e.hits[r]
		switch {
		case h == nil:
			continue
		case r.Role != guess:
		case h.isAside() && !hasAside:
			hasAside = true
		case !h.isAside() && !hasFailure:
			hasFailure = true
		default:
			continue
		}
		hits = append(hits, h)
	}
	return hits
}

// A rank is a finding's place in the verdict.
type rank int

const (
	rootRank rank = iota
	sequelRank
	warningRank
	noteRank
)

func (h *hit) rankAmong(hits []*hit) rank {
	hasFailure := slices.ContainsFunc(hits, (*hit).isFailure)
	explainsFailure := slices.ContainsFunc(hits, func(other *hit) bool { return h.causes(other) && other.isFailure() })
	switch {
	case h.inWarning && hasFailure:
		return warningRank
	case slices.ContainsFunc(hits, func(root *hit) bool { return root.causes(h) }):
		return sequelRank
	case h.isFailure() || explainsFailure:
		return rootRank
	case h.isAside() || slices.ContainsFunc(hits, h.causes):
		if hasFailure {
			return sequelRank
		}
		return rootRank
	case h.rule.Role == note:
		return noteRank
	}
	return warningRank
}

// verdict orders the evidence: root causes by line, other errors, warnings, notes.
func (e *evidence) verdict() (finding.List, error) {
	type ranked struct {
		finding.Finding
		rank rank
	}
	var all []ranked
	hits := e.reported()
	for _, h := range hits {
		if slices.ContainsFunc(hits, func(root *hit) bool { return root.causes(h) && slices.Contains(root.rule.Replaces, h.rule.ID) }) {
			continue
		}
		f, err := h.finding()
		if err != nil {
			return nil, err
		}
		place := h.rankAmong(hits)
		switch place {
		case warningRank:
			f.Severity = finding.Warning
		case noteRank:
			f.Severity = finding.Note
		}
		all = append(all, ranked{f, place})
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Or(int(a.rank-b.rank), a.Line-b.Line) })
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
		Guess: h.rule.Role == guess && h.rule.ID != finding.Unknown,
	}, err
}
