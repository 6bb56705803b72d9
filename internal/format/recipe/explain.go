package recipe

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/internal/text/spell"
)

const howToWrite = `Write key = "value", with text in straight quotes and a list in [brackets]. docs/recipe.md shows every key.`

// A file that is no recipe at all must not flood the terminal.
const (
	mostUnknownKeys = 20
	longestQuoted   = 200
)

var wrongKind = regexp.MustCompile(`cannot (?:decode|store) (?:TOML |an? )?([\w ]+?) in`)

// lineOf returns the first line outside a comment that holds wanted: as a whole string, value or key if one does.
func lineOf(text, wanted string) int {
	wanted, _, _ = strings.Cut(strings.TrimSpace(wanted), "\n")
	lines, literal := strings.Split(text, "\n"), regexp.QuoteMeta(strings.ToValidUTF8(wanted[:min(len(wanted), longestQuoted)], ""))
	for _, form := range []string{`["']` + literal + `["']`, `=\s*` + literal + `\s*(#|$)`, `(^|\W)` + literal + `\s*=`, literal} {
		if i := slices.IndexFunc(lines, regexp.MustCompile(`^[^#]*?(?:`+form+`)`).MatchString); i >= 0 {
			return i + 1
		}
	}
	return 1
}

func explainDecoding(path, text string, err error) error {
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var unknown finding.List
		for _, failure := range strict.Errors[:min(len(strict.Errors), mostUnknownKeys)] {
			line, _ := failure.Position()
			key := fmt.Sprintf("%.*s", longestQuoted, strings.Join(failure.Key(), "."))
			unknown.Add(invalid(keyHint(key), "%s:%d: unknown key %s", path, line, key))
		}
		return unknown
	}
	line, key := 1, ""
	if failure, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = failure.Position()
		key = strings.Join(failure.Key(), ".")
	} else if failure, ok := errors.AsType[*valueError](err); ok {
		line = lineOf(text, failure.text)
	}
	lines := strings.Split(text, "\n")
	cause, fix := causeOf(strings.TrimPrefix(err.Error(), "toml: "), key, lines[min(line, len(lines))-1])
	return invalid(fix, "%s:%d: %s", path, line, cause)
}

// causeOf puts the decoder's complaint about a line in the words of whoever typed it.
func causeOf(complaint, key, line string) (cause, fix string) {
	kind := wrongKind.FindStringSubmatch(complaint)
	code, _, _ := strings.Cut(line, "#")
	switch {
	case kind != nil && slices.ContainsFunc(Keys(), func(known string) bool { return strings.HasPrefix(known, key+".") }):
		return key + " is a table, and takes no " + kind[1], "Put its keys on the lines below [" + key + "]. docs/recipe.md lists them."
	case kind != nil:
		return key + " takes no " + kind[1], "docs/recipe.md says what it takes. Numbers, true and false have no quotes."
	case !utf8.ValidString(line):
		return "the line is not UTF-8", "Save the file as UTF-8."
	case strings.Contains(strings.TrimSuffix(line, "\r"), "\r"):
		return "the lines end in CR alone", "Save the file with LF or CRLF line ends."
	case strings.HasPrefix(strings.TrimSpace(line), "```"):
		return "a Markdown fence was pasted with the recipe", "Take out the lines of backticks."
	case strings.ContainsAny(code, "“”„‘’«»"):
		return "curly quotes are not TOML", `Type straight quotes (") in their place.`
	case strings.ContainsAny(code, "\u00a0\u3000\u200b"):
		return "the line has a no-break or wide space", "Type plain spaces in their place."
	case strings.Contains(code, `\`) && strings.Contains(complaint, "escape"):
		return "a backslash in double quotes starts an escape", `Put a Windows path in single quotes: 'C:\cuda'.`
	}
	return complaint, howToWrite
}

func keyHint(key string) string {
	name := key[strings.LastIndex(key, ".")+1:]
	var elsewhere []string
	for _, known := range Keys() {
		if strings.HasSuffix("."+known, "."+name) {
			elsewhere = append(elsewhere, known)
		}
	}
	if slices.Contains(elsewhere, name) {
		return name + " belongs at the top of the file, before the first [table]."
	}
	if len(elsewhere) == 1 {
		return "Did you mean " + elsewhere[0] + "?"
	}
	return spell.Hint(key, Keys(), "Take it out; docs/recipe.md lists every key.")
}
