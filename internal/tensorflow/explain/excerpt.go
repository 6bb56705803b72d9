package explain

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/tfwheel/tfwheel/internal/text/redact"
)

const (
	excerptSize   = 300
	excerptBefore = 100
)

// excerpt is the part of a line around an offset, fit to print.
func excerpt(line []byte, at int) string {
	// A progress display writes many lines over one another, with carriage returns between.
	if at < len(line) && line[at] == '\r' {
		at++
	}
	start := bytes.LastIndexByte(line[:at], '\r') + 1
	line, _, _ = bytes.Cut(line[start:], []byte{'\r'})
	// Secrets are hidden before the cut, which could part one from what marks it.
	whole := redact.String(string(line))
	from := max(0, min(at-start-excerptBefore, len(whole)-excerptSize))
	to := min(len(whole), from+excerptSize)
	text := strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(whole[from:to], "")))
	if from > 0 {
		text = "…" + text
	}
	if to < len(whole) {
		text += "…"
	}
	return text
}
