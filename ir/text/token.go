package text

import (
	"transcheck/ir"
	"transcheck/ir/internal/fault"
)

// A TokenKind is the class of a token.
type TokenKind uint8

// The classes that callers tell apart. Reserved words and punctuation are best known by their Text.
const (
	TokEOF     TokenKind = iota
	TokNewline           // a line end that ends a statement; blank lines give no further one
	TokName
	TokInt
	TokFloat
	TokString // with its quotes

	tokFunc
	tokVar
	tokSkip
	tokNew
	tokFree
	tokRead
	tokWrite
	tokReturn
	tokGoto
	tokBreak
	tokContinue
	tokIf
	tokElse
	tokWhile
	tokFor
	tokTrue
	tokFalse
	tokNil

	tokLParen
	tokLBracket
	tokRParen
	tokRBracket
	tokLBrace
	tokRBrace
	tokSemicolon
	tokColon

	// A line that ends in one of these goes on.
	tokOperator // Op says which
	tokComma
	tokAssign
	tokEquals
	tokArrow
	tokRewrite
	tokSign // @ ~ .
)

// A Token is a word, a literal or a sign.
// The papers' ¬ ∧ ∨ → ⇒ ∃ ∀ have the Text ! && || -> => exists forall.
type Token struct {
	Text     string
	Pos, End ir.Pos
	Line     int32
	Kind     TokenKind
	Op       ir.Op // of an operator, else zero; - and * are OpSub and OpMul wherever they stand
	First    bool  // no other token stands before it on its line
}

// IsWord reports whether t is a name or a reserved word.
func (t Token) IsWord() bool { return t.Kind == TokName || tokFunc <= t.Kind && t.Kind <= tokNil }

// String describes t for a message.
func (t Token) String() string {
	switch t.Kind {
	case TokEOF:
		return "the end of the text"
	case TokNewline:
		return "the end of the line"
	}
	return fault.Quote(t.Text)
}

var reservedWords = [...]string{
	"func", "var", "skip", "new", "free", "read", "write", "return", "goto", "break", "continue",
	"if", "else", "while", "for", "true", "false", "nil",
}

// wordHash is one-to-one on the reserved words, which have two letters or more.
func wordHash(word string) uint8 { return (word[0]*4 + word[1] + uint8(len(word))) % 64 }

var reservedByHash = func() (kinds [64]TokenKind) {
	for i, word := range reservedWords {
		kinds[wordHash(word)] = tokFunc + TokenKind(i)
	}
	return kinds
}()

func wordKind(word string) TokenKind {
	if len(word) > 1 {
		if kind := reservedByHash[wordHash(word)]; kind != 0 && reservedWords[kind-tokFunc] == word {
			return kind
		}
	}
	return TokName
}

// IsReserved reports whether word cannot name a variable, a label or a function.
func IsReserved(word string) bool { return wordKind(word) != TokName }

// A sign is a token of one character, and what it becomes before a second.
type sign struct {
	kind     TokenKind
	op       ir.Op
	second   byte
	pairKind TokenKind
	pairOp   ir.Op
}

var signs = [128]sign{
	'(': {kind: tokLParen}, ')': {kind: tokRParen}, '[': {kind: tokLBracket}, ']': {kind: tokRBracket},
	'{': {kind: tokLBrace}, '}': {kind: tokRBrace}, ';': {kind: tokSemicolon}, ',': {kind: tokComma},
	'@': {kind: tokSign}, '~': {kind: tokSign}, '.': {kind: tokSign},
	'+': {kind: tokOperator, op: ir.OpAdd}, '*': {kind: tokOperator, op: ir.OpMul},
	'/': {kind: tokOperator, op: ir.OpDiv}, '%': {kind: tokOperator, op: ir.OpRem},
	':': {tokColon, 0, '=', tokAssign, 0},
	'=': {tokEquals, 0, '=', tokOperator, ir.OpEq},
	'-': {tokOperator, ir.OpSub, '>', tokArrow, 0},
	'!': {tokOperator, ir.OpNot, '=', tokOperator, ir.OpNe},
	'<': {tokOperator, ir.OpLt, '=', tokOperator, ir.OpLe},
	'>': {tokOperator, ir.OpGt, '=', tokOperator, ir.OpGe},
	'&': {tokOperator, ir.OpAddr, '&', tokOperator, ir.OpAnd},
	'|': {TokEOF, 0, '|', tokOperator, ir.OpOr},
}

// paperSigns are the logicians' spellings, and what a word processor makes of ours.
var paperSigns = [...]struct {
	sign  rune
	token Token
}{
	{'¬', Token{Text: "!", Kind: tokOperator, Op: ir.OpNot}},
	{'∧', Token{Text: "&&", Kind: tokOperator, Op: ir.OpAnd}},
	{'∨', Token{Text: "||", Kind: tokOperator, Op: ir.OpOr}},
	{'→', Token{Text: "->", Kind: tokArrow}},
	{'⇒', Token{Text: "=>", Kind: tokRewrite}},
	{'−', Token{Text: "-", Kind: tokOperator, Op: ir.OpSub}},
	{'≤', Token{Text: "<=", Kind: tokOperator, Op: ir.OpLe}},
	{'≥', Token{Text: ">=", Kind: tokOperator, Op: ir.OpGe}},
	{'≠', Token{Text: "!=", Kind: tokOperator, Op: ir.OpNe}},
	{'∃', Token{Text: "exists", Kind: TokName}},
	{'∀', Token{Text: "forall", Kind: TokName}},
}
