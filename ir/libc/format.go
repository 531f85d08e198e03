package libc

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// This file is printf (C11 7.21.6.1), in the "C" locale.

// An Operand is the type of an argument that a format takes.
type Operand uint8

// The operands. Signed and unsigned integers of one size stand for each other.
const (
	Int Operand = iota + 1
	Long
	Double
	String
)

// A Format is a parsed format string.
type Format struct {
	conversions []conversion
	end         string // the text after the last
}

// A conversion is one `%…`, with the text before it.
type conversion struct {
	before, flags    string
	width, precision int // or absent, or fromArgument
	length           string
	verb             byte
}

const (
	absent       = -1
	fromArgument = -2
	// MaxWidth bounds a width and a precision.
	MaxWidth = 1 << 20
)

var conversionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^%(?:([-+ #0]*)(\*|\d{1,6})?(\.(?:\*|\d{0,6}))?` +
		`(?:(hh|h|ll|l|j|z|t|)([diouxX])|l?([fFeEgG])|([cs]))|%)`)
})

// ParseFormat returns nil for a format that is not valid, or that has a conversion without a model:
// %n, %p, %a, %m, a long double, a wide character or a numbered argument.
func ParseFormat(text string) *Format {
	f := &Format{}
	for {
		at := strings.IndexByte(text, '%')
		if at < 0 {
			f.end += text
			return f
		}
		parts := conversionPattern().FindStringSubmatch(text[at:])
		if parts == nil {
			return nil
		}
		f.end += text[:at]
		text = text[at+len(parts[0]):]
		if parts[0] == "%%" {
			f.end += "%"
			continue
		}
		c := conversion{before: f.end, flags: parts[1], width: count(parts[2]), precision: absent, length: parts[4]}
		if digits, given := strings.CutPrefix(parts[3], "."); given {
			c.precision = count("0" + digits)
		}
		c.verb = (parts[5] + parts[6] + parts[7])[0]
		f.conversions, f.end = append(f.conversions, c), ""
	}
}

func count(text string) int {
	if strings.HasSuffix(text, "*") {
		return fromArgument
	}
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	return absent
}

// Operands returns the types of the arguments that f takes.
func (f *Format) Operands() []Operand {
	var operands []Operand
	for _, c := range f.conversions {
		for _, n := range []int{c.width, c.precision} {
			if n == fromArgument {
				operands = append(operands, Int)
			}
		}
		operands = append(operands, c.operand())
	}
	return operands
}

func (c conversion) operand() Operand {
	switch {
	case c.verb == 's':
		return String
	case strings.IndexByte("fFeEgG", c.verb) >= 0:
		return Double
	case c.length == "" || c.length[0] == 'h':
		return Int
	}
	return Long
}

// Append appends the output for some arguments, which are the bits of the types that [Format.Operands] lists.
// readString returns the string that a pointer leads to, but no more than most bytes of it unless that is negative.
// Append reports false if readString does, or if a width is beyond [MaxWidth].
func (f *Format) Append(b []byte, args []uint64, readString func(pointer uint64, most int) (string, bool)) ([]byte, bool) {
	next := func() uint64 {
		bits := args[0]
		args = args[1:]
		return bits
	}
	for _, c := range f.conversions {
		if c.width == fromArgument {
			c.width = int(int32(next()))
			if c.width < 0 {
				c.width, c.flags = -c.width, c.flags+"-"
			}
		}
		if c.precision == fromArgument {
			c.precision = max(int(int32(next())), absent)
		}
		if max(c.width, c.precision) > MaxWidth {
			return b, false
		}
		var field field
		switch {
		case c.verb == 's':
			text, ok := readString(next(), c.precision)
			if !ok {
				return b, false
			}
			field.body = text
		case c.verb == 'c':
			field.body = string([]byte{byte(next())})
		case c.operand() == Double:
			field = c.float(math.Float64frombits(next()))
		default:
			field = c.integer(next())
		}
		b = c.pad(append(b, c.before...), field)
	}
	return append(b, f.end...), true
}

// A field is a converted value. If takesZeros is set, the flag 0 puts zeros between its prefix and its body.
type field struct {
	prefix, body string
	takesZeros   bool
}

func (c conversion) has(flag string) bool { return strings.Contains(c.flags, flag) }

func (c conversion) pad(b []byte, f field) []byte {
	room := max(c.width-len(f.prefix)-len(f.body), 0)
	switch {
	case c.has("-"):
		return append(b, f.prefix+f.body+strings.Repeat(" ", room)...)
	case c.has("0") && f.takesZeros:
		return append(b, f.prefix+strings.Repeat("0", room)+f.body...)
	}
	return append(b, strings.Repeat(" ", room)+f.prefix+f.body...)
}

func (c conversion) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case c.has("+"):
		return "+"
	case c.has(" "):
		return " "
	}
	return ""
}

var (
	unusedBits = map[string]int{"hh": 56, "h": 48, "": 32}
	bases      = map[byte]int{'d': 10, 'i': 10, 'u': 10, 'o': 8, 'x': 16, 'X': 16}
)

func (c conversion) integer(bits uint64) field {
	unused := unusedBits[c.length]
	magnitude := bits << unused >> unused
	f := field{takesZeros: c.precision == absent}
	if c.verb == 'd' || c.verb == 'i' {
		value := int64(bits) << unused >> unused
		f.prefix, magnitude = c.sign(value < 0), uint64(value)
		if value < 0 {
			magnitude = -magnitude
		}
	}
	if magnitude != 0 || c.precision != 0 {
		f.body = strconv.FormatUint(magnitude, bases[c.verb])
	}
	f.body = strings.Repeat("0", max(c.precision-len(f.body), 0)) + f.body
	switch {
	case !c.has("#"):
	case c.verb == 'o' && !strings.HasPrefix(f.body, "0"):
		f.body = "0" + f.body
	case bases[c.verb] == 16 && magnitude != 0:
		f.prefix = "0" + string(c.verb)
	}
	if c.verb == 'X' {
		f.body = strings.ToUpper(f.body)
	}
	return f
}

func (c conversion) float(v float64) field {
	f := field{prefix: c.sign(math.Signbit(v))}
	switch {
	case math.IsNaN(v):
		f.body = "nan"
	case math.IsInf(v, 0):
		f.body = "inf"
	default:
		f.body, f.takesZeros = c.digits(math.Abs(v)), true
	}
	if c.verb < 'a' {
		f.body = strings.ToUpper(f.body)
	}
	return f
}

// digits returns a finite number that is not negative.
func (c conversion) digits(v float64) string {
	style, precision := strings.ToLower(string(c.verb))[0], c.precision
	if precision == absent {
		precision = 6
	}
	trims := style == 'g' && !c.has("#")
	if style == 'g' {
		style, precision = 'e', max(precision, 1)-1
		_, text, _ := strings.Cut(strconv.FormatFloat(v, 'e', precision, 64), "e")
		if exponent, _ := strconv.Atoi(text); -4 <= exponent && exponent <= precision {
			style, precision = 'f', precision-exponent
		}
	}
	number, exponent, hasExponent := strings.Cut(strconv.FormatFloat(v, style, precision, 64), "e")
	if trims && precision > 0 {
		number = strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
	} else if c.has("#") && precision == 0 {
		number += "."
	}
	if hasExponent {
		return number + "e" + exponent
	}
	return number
}
