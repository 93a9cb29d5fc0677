package search

import (
	"cmp"
	"math"
	"slices"
)

// Collection is the sessions that are searched. Those that a user may not see are not in it, and so change nothing.
type Collection struct {
	Sessions, Words int
	// Holders is how many of them have each of a question's terms.
	Holders []float64
}

// Document is a session to a question.
type Document struct {
	Words int
	// Times is about how often it has each of the question's terms.
	Times []int
}

// Rank returns those of some items that have any of a question's phrases, by BM25, the best first.
func Rank[Item any](q Question, all Collection, items []Item, documentOf func(Item) Document, amongEquals func(a, b Item) int) []Item {
	rarity := make([]float64, len(all.Holders))
	for i, holders := range all.Holders {
		rarity[i] = math.Log(1 + (float64(all.Sessions)-holders+0.5)/(holders+0.5))
	}
	type scored struct {
		item  Item
		score float64
	}
	var found []scored
	for _, item := range items {
		score := q.score(documentOf(item), all, rarity)
		if score > 0 {
			found = append(found, scored{item, score})
		}
	}
	slices.SortFunc(found, func(a, b scored) int {
		if a.score == b.score {
			return amongEquals(a.item, b.item)
		}
		return cmp.Compare(b.score, a.score)
	})
	ranked := make([]Item, len(found))
	for i, s := range found {
		ranked[i] = s.item
	}
	return ranked
}

func (q Question) score(document Document, all Collection, rarity []float64) (score float64) {
	const saturation, lengthWeight = 1.2, 0.75
	var has termSet
	for i, times := range document.Times {
		has |= termSet(min(times, 1)) << i
	}
	has = q.answered(has)
	length := float64(document.Words) * float64(all.Sessions) / float64(max(all.Words, 1))
	for i, times := range document.Times {
		if has&(1<<i) != 0 {
			score += rarity[i] * float64(times) * (saturation + 1) / (float64(times) + saturation*(1-lengthWeight+lengthWeight*length))
		}
	}
	return score
}
