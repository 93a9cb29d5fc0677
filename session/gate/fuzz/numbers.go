package fuzz

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"

	"mcpg/target/wire"
)

// exact returns a number without rounding, or nil for one too vast to hold cheaply.
func exact(value wire.JSON) *big.Rat {
	float := value.Float()
	isVast := len(value) > 40 || math.Abs(float) > 1e30 || math.Abs(float) < 1e-12 && strings.ContainsAny(string(value), "eE")
	if !value.IsNumber() || isVast {
		return nil
	}
	number, _ := new(big.Rat).SetString(string(value))
	return number
}

func spell(number *big.Rat) wire.JSON {
	digits, _ := number.FloatPrec()
	return wire.JSON(number.FloatString(digits))
}

// numberRange is the numbers that a form allows: the multiples of step from low to high. A nil bound is none.
type numberRange struct {
	low, high, step *big.Rat
}

// numberRange takes a thousandth for the step of a form that has none, or less if its bounds are finer.
func (f *form) numberRange() numberRange {
	r := numberRange{step: big.NewRat(1, 1)}
	if f.Type == "number" {
		r.step = big.NewRat(1, 1000)
		for _, keyword := range []string{"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"} {
			limit := exact(f.Keyword(keyword))
			for limit != nil && !new(big.Rat).Quo(limit, r.step).IsInt() {
				r.step.Quo(r.step, big.NewRat(10, 1))
			}
		}
	}
	multiple := exact(f.Keyword("multipleOf"))
	if multiple != nil && multiple.Sign() > 0 {
		r.step = multiple
		if f.Type == "integer" {
			r.step = new(big.Rat).SetInt(multiple.Num())
		}
	}
	r.low = r.tightest(f, "minimum", "exclusiveMinimum", 1)
	r.high = r.tightest(f, "maximum", "exclusiveMaximum", -1)
	return r
}

// tightest returns the last allowed number at one end. inward is 1 at the low end, and -1 at the high one.
func (r numberRange) tightest(f *form, inclusive, exclusive string, inward int64) *big.Rat {
	var tightest *big.Rat
	for _, keyword := range []string{inclusive, exclusive} {
		for _, written := range f.Limits(keyword) {
			limit := exact(written)
			if limit == nil {
				continue
			}
			allowed := r.roundDown(limit)
			side := int64(allowed.Cmp(limit))
			if side == -inward || side == 0 && keyword == exclusive {
				allowed = r.move(allowed, inward)
			}
			if tightest == nil || int64(allowed.Cmp(tightest)) == inward {
				tightest = allowed
			}
		}
	}
	return tightest
}

func (r numberRange) roundDown(number *big.Rat) *big.Rat {
	steps := new(big.Rat).Quo(number, r.step)
	whole := new(big.Int).Div(steps.Num(), steps.Denom())
	return steps.Mul(steps.SetInt(whole), r.step)
}

func (r numberRange) move(number *big.Rat, steps int64) *big.Rat {
	distance := new(big.Rat).Mul(r.step, big.NewRat(steps, 1))
	return distance.Add(distance, number)
}

// nearest returns an allowed number that is close to the one wanted.
func (r numberRange) nearest(wanted *big.Rat) wire.JSON {
	number := r.roundDown(wanted)
	if number.Sign() == 0 && wanted.Sign() > 0 {
		number = r.step
	}
	if r.high != nil && number.Cmp(r.high) > 0 {
		number = r.high
	}
	if r.low != nil && number.Cmp(r.low) < 0 {
		number = r.low
	}
	return spell(number)
}

// numberEdges returns numbers at and beyond the form's limits, and those of common types, the most telling first.
func (f *form) numberEdges() []wire.JSON {
	r := f.numberRange()
	edges := []wire.JSON{"0", "-1"}
	if r.high != nil {
		edges = append(edges, spell(r.high), spell(r.move(r.high, 1)))
	}
	if r.low != nil {
		edges = append(edges, spell(r.low), spell(r.move(r.low, -1)))
	}
	edges = append(edges, "2147483648", "0.5", "2", "1000", "9007199254740993", "-2147483649", "18446744073709551616")
	if f.Type == "number" {
		edges = append(edges, "1e308", "1e-7")
	}
	return edges
}

func (f *form) randomNumber(random *rand.Rand) wire.JSON {
	r := f.numberRange()
	if r.low != nil && r.high != nil && random.IntN(3) > 0 {
		share := big.NewRat(random.Int64N(1001), 1000)
		number := share.Mul(share, new(big.Rat).Sub(r.high, r.low))
		return r.nearest(number.Add(number, r.low))
	}
	size := pick(random, []int64{10, 100, 10_000})
	hundredths := random.Int64N(size*125) - size*25
	return r.nearest(big.NewRat(hundredths, 100))
}

// fitsNumberFormat knows the formats that name a machine's integer, such as int32 and uint8.
func fitsNumberFormat(format string, number float64) bool {
	sign, width, isInteger := strings.Cut(format, "int")
	if !isInteger {
		return format != "float" || math.Abs(number) <= math.MaxFloat32
	}
	bits, err := strconv.Atoi(width)
	if err != nil {
		bits = 64
	}
	if sign == "u" {
		return number >= 0 && number < math.Ldexp(1, bits)
	}
	return number >= -math.Ldexp(1, bits-1) && number < math.Ldexp(1, bits-1)
}
