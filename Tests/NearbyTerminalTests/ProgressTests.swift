import Testing

@testable import NearbyTerminal

struct ProgressTests {
  private var photos: ProgressState {
    var state = ProgressState(title: "Sending photos to laptop", totalBytes: 512_000_000)
    (state.doneBytes, state.bytesPerSecond) = (215_000_000, 98.2e6)
    (state.doneFiles, state.totalFiles) = (3, 120)
    state.currentFile = ProgressState.File(
      name: "IMG_2041.jpg", doneBytes: 15_000_000, totalBytes: 20_000_000)
    return state
  }

  private func lines(_ states: [ProgressState], columns: Int = 79, rows: Int = 23) -> [TerminalText] {
    ProgressLayout(canvas: Canvas(columns: columns, rows: rows, symbols: .ascii)).lines(for: states)
  }

  @Test func aTransferShowsTheWholeAndTheCurrentFile() {
    #expect(
      lines([photos]).map(\.plain) == [
        "Sending photos to laptop                                         3 of 120 files",
        "==============--------------------   41%    215/512 MB  98.2 MB/s       4s left",
        "  IMG_2041.jpg         ========---   75%  15.0/20.0 MB  98.2 MB/s       1s left",
      ])
  }

  @Test(arguments: [30, 79])
  func aStatusReplacesTheRate(columns: Int) {
    var state = photos
    state.status = "reconnecting"
    let text = lines([state], columns: columns).map(\.plain).joined()
    #expect(text.contains("reconnecting") && !text.contains("MB/s") && !text.contains("left"))
  }

  /// The first `done` have all of their 100 bytes, the next has failed, and the others have half.
  private func group(of count: Int, done: Int) -> [ProgressState] {
    (0..<count).map { number in
      var state = ProgressState(title: "lab-\(number)", totalBytes: 100)
      state.membership = ProgressState.Membership(group: "notes")
      state.doneBytes = number < done ? 100 : 50
      if number <= done {
        state.membership?.outcome = number < done ? .success : .failure
        state.status = number < done ? "done" : "declined"
      }
      return state
    }
  }

  @Test func aGroupHasALineForEachAndATotalOfThoseThatHaveNotFailed() {
    let shown = lines(group(of: 3, done: 1)).map(\.plain)
    #expect(shown[0] == "notes: 1 done, 1 failed" && shown[1].contains(" 75% "))
    #expect(shown[2...3] == ["+ lab-0 done", "x lab-1 declined"])
    #expect(shown.count == 5 && shown[4].contains(" 50%"))
  }

  @Test func inACrowdThoseThatAreDoneGiveWay() {
    let text = lines(group(of: 100, done: 90)).map(\.plain).joined()
    #expect((90..<100).allSatisfy { text.contains("lab-\($0)") } && text.contains("and 90 more"))
  }

  @Test(arguments: [1, 12, 40, 79, 200], [1, 2, 3, 10, 23])
  func aGroupFitsAnyScreen(columns: Int, rows: Int) {
    for count in [4, 24, 300] {
      let shown = lines(group(of: count, done: 2), columns: columns, rows: rows)
      #expect(shown.count <= rows && shown.allSatisfy { $0.width <= columns })
    }
  }

  @Test func unknownAndEmptyTotalsShowNoNonsense() {
    var stream = ProgressState(title: "stream")
    (stream.doneBytes, stream.bytesPerSecond) = (5_000_000, 1e6)
    #expect(lines([stream])[1].plain.split(separator: " ").dropFirst() == ["5.00", "MB", "1.00", "MB/s"])

    var empty = ProgressState(title: "empty files", totalBytes: 0)
    (empty.doneFiles, empty.totalFiles, empty.bytesPerSecond) = (1, 4, .nan)
    #expect(lines([empty])[1].plain.split(separator: " ").dropFirst() == ["25%", "0/0", "B"])
  }

  @Test func barsFitAnyCanvas() {
    var wide = photos
    wide.title = TerminalText(String(repeating: "写真📦e\u{301}", count: 30))
    wide.currentFile = ProgressState.File(name: wide.title, doneBytes: .max, totalBytes: 1)
    var stalled = wide
    (stalled.status, stalled.totalBytes, stalled.doneBytes) = ("stalled", nil, .max)
    for columns in 1...104 {
      for rows in [1, 2, 3, 9] {
        let lines = lines([photos, wide, stalled], columns: columns, rows: rows)
        #expect(lines.count == rows && lines.allSatisfy { $0.width <= columns }, "\(columns) by \(rows)")
      }
    }
  }

  @Test func aPipeGetsFewLines() {
    let start = ContinuousClock.now
    var log = ProgressLog(startingAt: start)
    var state = photos
    func line(at seconds: Double) -> String? { log.line(for: state, at: start + .seconds(seconds))?.plain }
    #expect(line(at: 0.5) == nil)
    #expect(line(at: 1) == "Sending photos to laptop: 41%, 215/512 MB, 3 of 120 files, 98.2 MB/s, 4s left")
    #expect(line(at: 20) == nil)
    #expect(line(at: 31) != nil)
    state.status = "stalled"
    #expect(line(at: 31.1) == "Sending photos to laptop: 41%, 215/512 MB, 3 of 120 files, stalled")
    #expect(line(at: 99) == nil)
  }

  @Test func theLiveRegionWritesOnlyChangesAndLeavesTheCursorAtItsStart() {
    var region = LiveRegion()
    #expect(region.erase() == "")
    #expect(region.show(["a", "b", "c"]).contains("\r\u{1B}[2A"))
    #expect(region.show(["a", "b", "c"]) == "")
    #expect(region.show([]) == LiveRegion.farewell)
  }
}
