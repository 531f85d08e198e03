package smt

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// A Value is what a model gives a term.
type Value struct {
	Bits  uint64 // in the sense of [ir.Expr]
	Known bool   // false for an integer past 64 bits, an array, and a float in an abstract model
}

// Value returns what every model gives a term, which is known if the term is a literal.
func (x *Term) Value() Value {
	if !x.isInt64() {
		return Value{}
	}
	return Value{Bits: uint64(x.number.Int64()), Known: true}
}

// parseValues reads the reply to (get-value (v0 v1 …)).
func parseValues(reply string, terms []*Term, abstract bool) []Value {
	words := strings.FieldsFunc(reply, func(r rune) bool { return r == '(' || r == ')' || r <= ' ' })
	values, end := make([]Value, len(terms)), len(words)
	for i, at := len(terms)-1, end-1; i >= 0 && at >= 0; at-- {
		if words[at] != "v"+strconv.Itoa(i) {
			continue
		}
		switch sort, value := terms[i].Sort, words[at+1:end]; {
		case len(value) == 0:
		case sort == Bool:
			values[i] = Value{Known: true}
			if value[0] == "true" {
				values[i].Bits = 1
			}
		case sort == Int:
			values[i] = parseInteger(strings.Join(value, ""))
		case (sort == Float || sort == F32) && !abstract:
			values[i] = parseFloat(value, sort)
		}
		i, end = i-1, at
	}
	return values
}

func parseInteger(text string) Value {
	switch v, ok := new(big.Int).SetString(text, 10); {
	case ok && v.IsInt64():
		return Value{Bits: uint64(v.Int64()), Known: true}
	case ok && v.IsUint64():
		return Value{Bits: v.Uint64(), Known: true}
	}
	return Value{}
}

// parseFloat reads (fp sign exponent fraction), or a special value such as (_ +zero 11 53).
func parseFloat(words []string, sort Sort) Value {
	if len(words) != 4 {
		return Value{}
	}
	if words[0] == "_" {
		v, known := map[string]float64{
			"+zero": 0, "-zero": math.Copysign(0, -1), "+oo": math.Inf(1), "-oo": math.Inf(-1), "NaN": math.NaN(),
		}[words[1]]
		return Value{Bits: math.Float64bits(v), Known: known}
	}
	var bits uint64
	for _, word := range words[1:] {
		digits, width := strings.TrimPrefix(word, "#b"), 1
		if hex, ok := strings.CutPrefix(word, "#x"); ok {
			digits, width = hex, 4
		}
		field, err := strconv.ParseUint(digits, 1<<width, 64)
		if err != nil {
			return Value{}
		}
		bits = bits<<(width*len(digits)) | field
	}
	if sort == F32 {
		bits = math.Float64bits(float64(math.Float32frombits(uint32(bits))))
	}
	if math.IsNaN(math.Float64frombits(bits)) {
		bits = math.Float64bits(math.NaN())
	}
	return Value{Bits: bits, Known: true}
}
