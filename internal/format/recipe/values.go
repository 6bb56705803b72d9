package recipe

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/pelletier/go-toml/v2"
)

// Text is a value kept as it was typed, with or without quotes, so that 3.10 never becomes 3.1.
type Text string

// UnmarshalTOML takes a string, a number or a boolean.
func (t *Text) UnmarshalTOML(raw []byte) error {
	text, err := scalar(raw)
	*t = Text(text)
	return err
}

// List is strings, of which a single one needs no brackets.
type List []string

// UnmarshalTOML takes one value or a list.
func (l *List) UnmarshalTOML(raw []byte) (err error) {
	*l, _, err = items(raw)
	return err
}

// Flags are words for a command line. A single string is split as a shell would.
type Flags []string

// UnmarshalTOML takes one string or a list.
func (f *Flags) UnmarshalTOML(raw []byte) error {
	words, isList, err := items(raw)
	*f = words
	if err != nil || isList {
		return err
	}
	if *f, err = shellquote.Split(words[0]); err != nil {
		return badValue(raw, "a quote inside the string is not closed")
	}
	if slices.ContainsFunc(*f, func(word string) bool { return strings.HasSuffix(word, ",") }) {
		return badValue(raw, "the commas inside one string would become part of its words")
	}
	return nil
}

// Versions are versions or capabilities, as a list or in one string.
type Versions []string

// UnmarshalTOML takes one value or a list.
func (v *Versions) UnmarshalTOML(raw []byte) error {
	typed, _, err := items(raw)
	*v = SplitVersions(typed...)
	return err
}

var numberList = regexp.MustCompile(`(?i)^((sm_?|compute_?)?\d+(\.\d+)*[af]?(\+ptx)?\s*)+$`)

// SplitVersions splits at commas and semicolons, and at spaces between numbers, so a card's name stays whole.
func SplitVersions(typed ...string) Versions {
	var versions Versions
	for part := range strings.FieldsFuncSeq(strings.Join(typed, ","), func(r rune) bool { return r == ',' || r == ';' }) {
		part = strings.TrimSpace(part)
		if numberList.MatchString(part) {
			versions = append(versions, strings.Fields(part)...)
		} else if part != "" {
			versions = append(versions, part)
		}
	}
	return versions
}

func items(raw []byte) (values []string, isList bool, err error) {
	var document struct{ Value any }
	if err := toml.Unmarshal(append([]byte("value = "), raw...), &document); err != nil {
		return nil, false, badValue(raw, "a value or a list is wanted here, not a table")
	}
	list, isList := document.Value.([]any)
	if !isList {
		list = []any{document.Value}
	}
	for _, item := range list {
		switch item.(type) {
		case string, int64:
			values = append(values, fmt.Sprint(item))
		default:
			return nil, false, badValue(raw, "only text and numbers can be listed here")
		}
	}
	return values, isList, nil
}

// scalar returns a string's text, or a number or a boolean as it was typed.
func scalar(raw []byte) (string, error) {
	var document struct{ Value any }
	// A commit of digits alone is too long for a TOML number, and is text all the same.
	_ = toml.Unmarshal(append([]byte("value = "), raw...), &document)
	if text, isString := document.Value.(string); isString {
		return strings.TrimSpace(text), nil
	}
	if bytes.ContainsAny(raw, "[{=") || len(raw) == 0 {
		return "", badValue(raw, "one value is wanted here, not a list or a table")
	}
	return string(raw), nil
}

// valueError is a value that cannot be read. Its text leads to its line.
type valueError struct{ text, problem string }

func (e *valueError) Error() string { return e.problem }

func badValue(raw []byte, format string, args ...any) error {
	return &valueError{string(raw), fmt.Sprintf(format, args...)}
}

// Megabytes is an amount of memory: a number of megabytes, or a number with a unit.
type Megabytes int

var amountForm = regexp.MustCompile(`(?i)^(\d{1,9}(?:\.\d+)?) *(?:([MGT])i?B?)?$`)

var megabytesPerUnit = map[string]float64{"": 1, "M": 1, "G": 1 << 10, "T": 1 << 20}

// UnmarshalTOML takes 4096, "4G" or "4 GiB".
func (m *Megabytes) UnmarshalTOML(raw []byte) error {
	text, _ := scalar(raw)
	match := amountForm.FindStringSubmatch(text)
	if match == nil {
		return badValue(raw, `%q is not an amount of memory such as "16G"`, text)
	}
	amount, _ := strconv.ParseFloat(match[1], 64)
	*m = Megabytes(amount * megabytesPerUnit[strings.ToUpper(match[2])])
	if *m < 256 {
		return badValue(raw, `%s is less than 256 MB; write gigabytes as "16G"`, text)
	}
	return nil
}

// Fraction is a share of a whole.
type Fraction float64

// UnmarshalTOML takes a number above 0 and up to 1.
func (f *Fraction) UnmarshalTOML(raw []byte) error {
	text, _ := scalar(raw)
	share, _ := strconv.ParseFloat(text, 64)
	if share > 0 && share <= 1 {
		*f = Fraction(share)
		return nil
	}
	return badValue(raw, "%q is not a fraction such as 0.5", text)
}
