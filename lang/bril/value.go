package bril

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"transcheck/ir"
	"transcheck/ir/interp"
)

// appendLine appends what `print` shows for those values.
func appendLine(b []byte, values []interp.Value) []byte {
	for i, v := range values {
		if i > 0 {
			b = append(b, ' ')
		}
		b = appendValue(b, v)
	}
	return append(b, '\n')
}

func appendValue(b []byte, v interp.Value) []byte {
	switch v.Type {
	case charType:
		return utf8.AppendRune(b, rune(v.Bits))
	case floatType:
		return append(b, floatText(v.Float())...)
	}
	return v.Append(b)
}

// Bril's interpreter gives a float an exponent if |log10 |v|| >= 10. JavaScript's logarithm first rounds to that here.
const smallFloat, largeFloat = 1.000000000000002e-10, 9999999999.99998

// floatText follows JavaScript's toFixed(17) and toExponential(17). Like big.Rat and unlike strconv, they round a
// half away from zero.
func floatText(v float64) string {
	const digits = 17
	switch {
	case math.IsNaN(v):
		return "NaN"
	case math.Signbit(v):
		return "-" + floatText(-v)
	case math.IsInf(v, 1):
		return "Infinity"
	}
	exact := new(big.Rat).SetFloat64(v)
	if v == 0 || smallFloat < v && v < largeFloat {
		return exact.FloatString(digits)
	}
	_, power, _ := strings.Cut(strconv.FormatFloat(v, 'e', digits, 64), "e")
	exponent, _ := strconv.Atoi(power)
	scale, _ := new(big.Rat).SetString("1e" + power)
	return fmt.Sprintf("%se%+d", exact.Quo(exact, scale).FloatString(digits), exponent)
}

// parseArgs makes an input from the words of a command line, as Bril's interpreter takes them, for a function of a
// lowered program: by default main, or else the only one.
func parseArgs(prog *ir.Program, name string, words []string) (*interp.Input, error) {
	f := prog.Func(name)
	if name == "" && len(prog.Funcs) == 1 {
		f = prog.Funcs[0]
	} else if name == "" {
		f = prog.Func("main")
	}
	if f != nil && len(words) == len(f.Params) {
		words = append([]string(nil), words...)
		for i, param := range f.Params {
			if param.Type != charType && param.Type != intType && param.Type != floatType {
				continue
			}
			value := instr{typ: param.Type}
			if err := value.setWord(words[i]); err != nil {
				return nil, fmt.Errorf("argument `%s` of @%s: %w", param.Name, f.Name, err)
			}
			words[i] = interp.Value{Type: param.Type, Bits: value.bits}.String()
		}
	}
	return interp.ParseArgs(prog, name, words)
}

func (in *instr) setWord(word string) error {
	switch {
	case in.typ == charType:
		return in.setChar(word)
	case word == "Infinity":
		return in.setValue(floatType, math.Float64bits(math.Inf(1)))
	case word == "-Infinity":
		return in.setValue(floatType, math.Float64bits(math.Inf(-1)))
	}
	return in.setNumber(word)
}

// jsonValue returns what encoding/json should write for a value: a character as a string, and no value as null.
func jsonValue(v interp.Value) any {
	switch v.Type {
	case nil:
		return nil
	case charType:
		return string(rune(v.Bits))
	}
	return v
}
