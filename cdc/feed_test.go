package cdc_test

import (
	"context"
	"iter"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/cdc"
	"hudiflight/storage"
	"hudiflight/table"
)

// A consumer keeps a copy of a table, as far as the last position that it saved.
// It runs on synctest's clock, so waiting for a poll takes no time.
type consumer struct {
	*fixture
	rows    bag
	saved   string
	commits int
	waiting []string

	unsaved []row
	events  chan message
	err     error
	kill    func()
}

// A message is an event that has outlived its batch.
type message struct {
	cdc.Event
	changes []row
}

func follow(f *fixture, start string) *consumer {
	c := &consumer{fixture: f, rows: bag{}, saved: start}
	require.NoError(f, c.start())
	f.Cleanup(func() { c.kill() })
	return c
}

func (c *consumer) start() error {
	follower, err := cdc.NewFeed(c.table).Follow(c.Context(), c.saved, cdc.Options{Index: c.index, Allocator: c.mem})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(c.Context())
	var running sync.WaitGroup
	c.saved, c.unsaved, c.err, c.events = follower.Start().String(), nil, nil, make(chan message)
	c.kill = func() { cancel(); running.Wait() }
	running.Go(func() { c.relay(ctx, follower.Events(ctx)) })
	return nil
}

func (c *consumer) relay(ctx context.Context, events iter.Seq2[cdc.Event, error]) {
	defer close(c.events)
	for event, err := range events {
		if c.err = err; err != nil {
			return
		}
		message := message{Event: event}
		if event.Batch != nil {
			message.changes = c.rowsOf(event.Batch)
		}
		select {
		case c.events <- message:
		case <-ctx.Done():
			return
		}
	}
}

// receive handles at most n events, and returns early after a second or a failure.
func (c *consumer) receive(n int) error {
	for second := time.After(time.Second); n > 0; n-- {
		select {
		case <-second:
			synctest.Wait() // A poll is due at the same instant, and must not see what the test does next.
			return nil
		case event, ok := <-c.events:
			switch {
			case !ok:
				return c.err
			case event.End != nil:
				c.rows.apply(c.T, c.unsaved)
				c.saved, c.unsaved, c.commits = event.End.String(), nil, c.commits+1
			case event.Waiting != "":
				c.waiting = append(c.waiting, event.Waiting)
			}
			c.unsaved = append(c.unsaved, event.changes...)
		}
	}
	return nil
}

func (c *consumer) catchUp() error { return c.receive(1 << 20) }

func (c *consumer) restart() error {
	c.kill()
	return c.start()
}

func (c *consumer) requireCurrent() {
	require.NoError(c, c.catchUp())
	want, err := c.rowsAt("9")
	require.NoError(c, err)
	require.Equal(c, bagOf(want), c.rows)
}

// inBubble runs a test of each case on a clock of its own.
func inBubble(t *testing.T, cases string, test func(f *fixture)) {
	for name := range strings.FieldsSeq(cases) {
		t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(open(t, name)) }) })
	}
}

func TestFollowerGetsEachCommitWithinASecond(t *testing.T) {
	inBubble(t, "cdc_cow_keys_h015 cdc_mor_both_h015 cdc_cow_both_h12 life_mor_h12", func(f *fixture) {
		var reveals []func()
		writes := f.writes()
		for _, write := range writes[1:] {
			reveals = append(reveals, f.hide(f.instantFiles(write)...))
		}
		c := follow(f, cdc.Earliest)
		c.requireCurrent()
		for i, reveal := range reveals {
			reveal()
			c.requireCurrent()
			position, err := cdc.ParsePosition(c.saved)
			require.NoError(f, err)
			require.Equal(f, writes[i+1].Checkpoint(), position.Checkpoint)
			require.Equal(f, i+2, c.commits, "a table service ends like any commit")
		}
		require.Empty(f, c.waiting)
	})
}

// Writers that only add logs can finish in any order. With their pending files
// hidden too, nothing announces a commit that will appear behind the checkpoint.
func TestFollowerMissesNoCommitWhateverTheOrderAndTheKills(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	inBubble(t, strings.Repeat("cdc_mor_keys_h015 cdc_mor_keys_h12 ", 20), func(f *fixture) {
		const racing = 3
		writes := f.writes()
		var reveals []func()
		for i, write := range writes[1:] {
			files := f.instantFiles(write)
			if i < racing && random.IntN(2) == 0 {
				files = files[:1]
			}
			reveals = append(reveals, f.hide(files...))
		}
		random.Shuffle(racing, func(i, j int) { reveals[i], reveals[j] = reveals[j], reveals[i] })
		c := follow(f, cdc.Earliest)
		for _, reveal := range reveals {
			reveal()
			if require.NoError(f, c.receive(random.IntN(8))); random.IntN(2) == 0 {
				require.NoError(f, c.restart())
			}
		}
		c.requireCurrent()
		require.Equal(f, len(writes), c.commits)
	})
}

func TestFollowerWaitsBehindAnUnfinishedWriteBeforeVersion8(t *testing.T) {
	inBubble(t, "cdc_cow_both_h015", func(f *fixture) {
		writes := f.writes()
		finish := f.hide(f.instantFiles(writes[1])[0])
		c := follow(f, cdc.Earliest)
		require.NoError(f, c.catchUp())
		require.NoError(f, c.catchUp())
		require.Equal(f, 1, c.commits)
		require.Equal(f, []string{writes[1].Requested}, c.waiting)
		finish()
		c.requireCurrent()
		require.Equal(f, len(writes), c.commits)
	})
}

func TestFollowerGetsASlowWriterWhenItCompletes(t *testing.T) {
	inBubble(t, "cdc_mor_keys_h12", func(f *fixture) {
		writes := f.writes()
		for _, write := range writes[4:] {
			f.hide(f.instantFiles(write)...)
		}
		slow := f.instantFiles(writes[1])[0]
		f.hide(slow)
		c := follow(f, cdc.Earliest)
		c.requireCurrent()
		c.saved = writes[3].Completed // A plain checkpoint is enough for this.
		require.NoError(f, c.restart())
		require.NoError(f, os.Rename(slow+"~", strings.Replace(slow, writes[1].Completed, writes[4].Requested, 1)))
		c.requireCurrent()
		require.Equal(f, 4, c.commits)
		require.Empty(f, c.waiting)
		requireIncremental(f, writes[3].Completed, writes[4].Requested)
	})
}

func TestFollowerFromLatestSkipsThePast(t *testing.T) {
	inBubble(t, "cdc_cow_both_h015 cdc_mor_both_h12", func(f *fixture) {
		writes := f.writes()
		reveal := f.hide(f.instantFiles(writes[len(writes)-1])...)
		c := follow(f, " LATEST ")
		rows, err := f.rowsAt("9")
		require.NoError(f, err)
		c.rows = bagOf(rows)
		c.kill()
		reveal()
		require.NoError(f, c.start())
		c.requireCurrent()
		require.Equal(f, 1, c.commits)
	})
}

func TestFollowerFailsRatherThanDiverge(t *testing.T) {
	for message, change := range map[string]func(f *fixture){
		"recreated": func(f *fixture) { f.replaceWith("cdc_cow_keys_h12") },
		"undone":    func(f *fixture) { f.hide(f.instantFiles(f.writes()[len(f.writes())-1])...) },
	} {
		inBubble(t, "cdc_cow_both_h015 cdc_cow_both_h12", func(f *fixture) {
			c := follow(f, cdc.Earliest)
			c.requireCurrent()
			change(f)
			for _, err := range []error{c.catchUp(), c.restart()} {
				require.ErrorIs(f, err, table.ErrGone)
				require.ErrorContains(f, err, message)
			}
		})
	}
	inBubble(t, "cdc_cow_both_h12", func(f *fixture) {
		c := follow(f, cdc.Earliest)
		c.requireCurrent()
		c.saved = f.writes()[2].Checkpoint()
		require.NoError(f, os.RemoveAll(f.dir))
		require.ErrorContains(f, c.catchUp(), "removed")
		f.replaceWith("cleaned_h12")
		require.ErrorContains(f, c.restart(), "recreated", "from a plain checkpoint")
	})
}

func TestFollowerEndsWhenColumnsChangeAndLosesNothing(t *testing.T) {
	inBubble(t, "evolve_on_write_h12", func(f *fixture) {
		writes := f.writes()
		var later []string
		for _, write := range writes[1:] {
			later = append(later, f.instantFiles(write)...)
		}
		reveal := f.hide(later...)
		c := follow(f, cdc.Earliest)
		c.requireCurrent()
		reveal()
		require.ErrorIs(f, c.catchUp(), cdc.ErrSchemaChanged)
		require.Equal(f, changeBag(f.mustChanges(writes[0].Checkpoint(), "")), changeBag(f.mustChanges(c.saved, "")))
	})
}

func TestFollowerGoesOnAcrossAnUpgrade(t *testing.T) {
	inBubble(t, "life_mor_h015", func(f *fixture) {
		writes := f.writes()
		for _, write := range writes[2:] {
			f.hide(f.instantFiles(write)...)
		}
		c := follow(f, cdc.Earliest)
		c.requireCurrent()
		c.kill()
		f.replaceWith("upgraded_from_6_h11")

		// The upgrade may find that the third commit's file is older than its request.
		third := f.writes()[2]
		file := f.instantFiles(third)[0]
		require.NoError(f, os.Rename(file, strings.Replace(file, third.Completed, writes[0].Requested, 1)))
		fromCheckpoint := f.mustChanges(writes[1].Checkpoint(), "")
		require.True(f, slices.ContainsFunc(fromCheckpoint, func(r row) bool { return r["instant"] == third.Requested }))

		require.NoError(f, c.start())
		c.requireCurrent()
		require.Equal(f, len(f.writes()), c.commits, "a position repeats no commit")
	})
}

// countingStore counts the listings of the timeline.
type countingStore struct {
	storage.Store
	polls atomic.Int32
}

func (s *countingStore) List(ctx context.Context, dir string) ([]storage.Entry, error) {
	if dir == ".hoodie/timeline" {
		s.polls.Add(1)
	}
	return s.Store.List(ctx, dir)
}

func TestFollowersShareOnePollWhileTheyFollow(t *testing.T) {
	inBubble(t, "cdc_cow_both_h12", func(f *fixture) {
		store := &countingStore{Store: f.table.Store()}
		feed := cdc.NewFeed(table.New(store, table.Options{}))
		pollsOf := func(followers int) int32 {
			ctx, cancel := context.WithTimeout(f.Context(), 10*time.Second)
			defer cancel()
			var running sync.WaitGroup
			for range followers {
				follower, err := feed.Follow(ctx, cdc.Latest, cdc.Options{})
				require.NoError(f, err)
				running.Go(func() {
					for _, err := range follower.Events(ctx) {
						assert.ErrorIs(f, err, context.DeadlineExceeded)
					}
				})
			}
			store.polls.Store(0)
			<-ctx.Done()
			running.Wait()
			return store.polls.Load()
		}
		alone := pollsOf(1)
		require.Greater(f, alone, int32(10))
		require.InDelta(f, alone, pollsOf(20), 2)
		require.Zero(f, pollsOf(0))
	})
}

// A copy creates a commit's file before it fills it, and may bring later commits first.
func TestFollowerWaitsForACommitsFileToBeWritten(t *testing.T) {
	inBubble(t, "cdc_cow_both_h015 cdc_mor_both_h015 cdc_cow_both_h12 cdc_mor_both_h12", func(f *fixture) {
		writes := f.writes()
		name := f.instantFiles(writes[1])[0]
		whole, err := os.ReadFile(name)
		require.NoError(f, err)
		var later []string
		for _, write := range writes[2:] {
			later = append(later, f.instantFiles(write)...)
		}
		revealLater, revealOwn := f.hide(later...), f.hide(name)
		c := follow(f, cdc.Earliest)
		requireWaits := func() {
			for _, size := range []int{0, len(whole) / 2} {
				require.NoError(f, os.WriteFile(name, whole[:size], 0o644))
				require.NoError(f, c.catchUp())
				require.NoError(f, c.restart())
				require.NoError(f, c.catchUp())
				require.Equal(f, 1, c.commits)
			}
		}
		requireWaits()
		revealLater()
		requireWaits()
		require.Contains(f, c.waiting, writes[1].Requested)
		_, err = f.changes(cdc.Earliest, "", cdc.Options{})
		require.ErrorContains(f, err, "blank or half written", "a range that cannot wait must not end short")

		revealOwn()
		c.requireCurrent()
		require.Equal(f, len(writes), c.commits)
	})
}

func TestFollowerPassesACommitThatStaysBlank(t *testing.T) {
	inBubble(t, "cdc_cow_both_h015 cdc_mor_both_h12", func(f *fixture) {
		name := f.instantFiles(f.writes()[1])[0]
		require.NoError(f, os.Truncate(name, 0))
		require.NoError(f, os.Chtimes(name, time.Now(), time.Now()))
		c := follow(f, cdc.Earliest)
		require.NoError(f, c.catchUp())
		require.Equal(f, 1, c.commits)
		time.Sleep(time.Minute)
		c.requireCurrent()
		require.Equal(f, len(f.writes()), c.commits)
	})
}
