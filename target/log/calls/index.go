package calls

import "iter"

// index keeps a list of requests for each key, oldest first. The lists are linked
// through the requests themselves: a server can leave any number unanswered, and
// removing one must not cost more for that, nor adding one allocate.
type index[K comparable, T any] map[K]list[T]

type list[T any] struct {
	oldest, newest *Request[T]
	length         int
}

// place is where a request stands in the list of one index.
type place[T any] struct {
	older, newer *Request[T]
	listed       bool
}

func (x *index[K, T]) add(key K, r *Request[T], at int) {
	if *x == nil {
		*x = index[K, T]{}
	}
	l := (*x)[key]
	r.places[at] = place[T]{older: l.newest, listed: true}
	if l.newest == nil {
		l.oldest = r
	} else {
		l.newest.places[at].newer = r
	}
	l.newest = r
	l.length++
	(*x)[key] = l
}

func (x index[K, T]) remove(key K, r *Request[T], at int) {
	own := r.places[at]
	if !own.listed {
		return
	}
	r.places[at] = place[T]{}
	if own.older == nil && own.newer == nil {
		delete(x, key)
		return
	}
	l := x[key]
	if own.older == nil {
		l.oldest = own.newer
	} else {
		own.older.places[at].newer = own.newer
	}
	if own.newer == nil {
		l.newest = own.older
	} else {
		own.newer.places[at].older = own.older
	}
	l.length--
	x[key] = l
}

func (l list[T]) all(at int) iter.Seq[*Request[T]] {
	return func(yield func(*Request[T]) bool) {
		for r := l.oldest; r != nil; {
			next := r.places[at].newer
			if !yield(r) {
				return
			}
			r = next
		}
	}
}
