package admission

import (
	"cmp"
	"slices"
	"time"
)

// A pool shares a number of places among users in turn. A free place goes to the user who holds the fewest, and of
// those to the one who has waited longest. The runner's lock guards it.
type pool struct {
	size, held int
	// rebalances lets a user take a place from one who holds at least two more, whose claim then waits again.
	rebalances bool
	// lines has the users who hold a place or wait for one.
	lines map[string]*line
	clock int64
}

// A line is one user's part of a pool.
type line struct {
	holding, waiting []*claim
	// since is the pool's clock when the user came, or last got or gave up a place.
	since int64
}

// A claim is one query's wish for a place.
type claim struct {
	query *query
	// limit is the most places that the user may hold, or zero.
	limit int
	// granted is zero unless it holds a place.
	granted time.Time
}

func (c *claim) holds() bool { return !c.granted.IsZero() }

func newPool(size int, rebalances bool) *pool {
	return &pool{size: size, rebalances: rebalances, lines: map[string]*line{}}
}

func (p *pool) lineOf(user string) *line {
	if p.lines[user] == nil {
		p.lines[user] = &line{}
		p.sendToBack(p.lines[user])
	}
	return p.lines[user]
}

func (p *pool) sendToBack(l *line) {
	p.clock++
	l.since = p.clock
}

// ask gives up the claim's place, if it has one, and puts it in its user's line: last, or else first.
func (p *pool) ask(c *claim, first bool) {
	l := p.lineOf(c.query.user.Name)
	if p.remove(l, c); first {
		l.waiting = slices.Insert(l.waiting, 0, c)
	} else {
		l.waiting = append(l.waiting, c)
	}
	p.serve()
}

// leave withdraws a claim, whether it holds a place, waits or does neither.
func (p *pool) leave(c *claim) {
	l := p.lines[c.query.user.Name]
	if l == nil {
		return
	} else if p.remove(l, c); len(l.holding)+len(l.waiting) == 0 {
		delete(p.lines, c.query.user.Name)
	}
	p.serve()
}

func (p *pool) remove(l *line, c *claim) {
	is := func(other *claim) bool { return other == c }
	if !c.holds() {
		l.waiting = slices.DeleteFunc(l.waiting, is)
		return
	}
	l.holding, c.granted = slices.DeleteFunc(l.holding, is), time.Time{}
	p.held--
	p.sendToBack(l)
}

// grant gives a place to a claim that is in no line, even if none is free.
func (p *pool) grant(c *claim) {
	l := p.lineOf(c.query.user.Name)
	l.holding, c.granted = append(l.holding, c), time.Now()
	p.held++
	p.sendToBack(l)
	c.query.wake()
}

// serve grants all the claims whose turn has come.
func (p *pool) serve() {
	for next := p.next(); next != nil && (p.held < p.size || p.freePlaceFor(next)); next = p.next() {
		c := next.waiting[0]
		next.waiting = slices.Delete(next.waiting, 0, 1)
		p.grant(c)
	}
}

// next returns the line whose turn it is, or nil if none can use a place.
func (p *pool) next() (next *line) {
	for _, l := range p.lines {
		if len(l.waiting) == 0 || l.waiting[0].limit > 0 && len(l.holding) >= l.waiting[0].limit {
			continue
		} else if next == nil || cmp.Or(cmp.Compare(len(l.holding), len(next.holding)), cmp.Compare(l.since, next.since)) < 0 {
			next = l
		}
	}
	return next
}

// freePlaceFor takes back the newest place of the user who holds most, if that makes the shares more even.
func (p *pool) freePlaceFor(wanting *line) bool {
	if !p.rebalances {
		return false
	}
	most := p.largest(func(l *line) int { return len(l.holding) })
	if len(most.holding) < len(wanting.holding)+2 {
		return false
	}
	c := most.holding[len(most.holding)-1]
	p.remove(most, c)
	most.waiting = slices.Insert(most.waiting, 0, c)
	return true
}

// largest returns the line that has most of something. There must be one.
func (p *pool) largest(count func(*line) int) (largest *line) {
	for _, l := range p.lines {
		if largest == nil || count(l) > count(largest) {
			largest = l
		}
	}
	return largest
}
