/// Who holds up a line, and is passed by.
///
/// A member is timed only while nobody else keeps it waiting, so a slow link, disk or processor shows in its own pace
/// and not in that of all behind it. A follower is measured against its head. A head can be measured only against
/// another, so they take turns.
extension RelayPlan {
  mutating func pass(_ time: Duration) {
    for seat in seats {
      if self[seat].restLeft > .zero { self[seat].restLeft -= time }
      guard !self[seat].hasAll else {
        self[seat].lingered += time
        continue
      }
      if !self[seat].needs.isEmpty { self[seat].hunger += time }
      guard self[seat].needs.first.map(isAtHand) ?? true else { continue }
      self[seat].trial.time += time
      if self[seat].parent == nil, !self[seat].children.isEmpty { self[seat].tenure += time }
    }
  }

  mutating func judge(_ seat: Seat) {
    guard !self[seat].hasAll else { return }
    if self[seat].hunger >= RelayLimits.patience,
      self[seat].hunger >= (usualPace(of: seats) ?? .zero) * 4
    {
      rescue(seat)
    }
    endTrial(of: seat)
    if self[seat].tenure >= self[seat].term {
      self[seat].term *= 3
      moveToEnd(seat)
    }
  }

  /// The lower median.
  func usualPace(of seats: [Seat]) -> Duration? {
    let paces = seats.compactMap { self[$0].pace }.sorted()
    return paces.isEmpty ? nil : paces[(paces.count - 1) / 2]
  }

  /// Whether its source has the piece.
  private func isAtHand(_ need: Need) -> Bool {
    if case .member(let source) = need.source {
      self[source].need(need.name) == nil
    } else {
      need.source == .sender
    }
  }

  /// The last resort, whatever else has gone wrong.
  private mutating func rescue(_ seat: Seat) {
    self[seat].hunger = .zero
    guard let need = self[seat].needs.first, need.source != .sender else { return }
    if case .member(let source) = need.source, isAtHand(need) { miss(seat, from: source) }
    detach(seat)
    sendDirectly(0, to: seat)
  }

  private mutating func endTrial(of seat: Seat) {
    let (time, pieces) = self[seat].trial
    let isLong = time >= RelayLimits.trialTime
    let isOver =
      pieces >= RelayLimits.trialPieces
      && (isLong || self[seat].pace == nil || pieces >= 4 * RelayLimits.trialPieces)
    guard isLong || isOver else { return }
    let isInLine = self[seat].parent != nil || !fitChildren(of: seat).isEmpty
    let limit = (isInLine ? self[head(of: seat)].pace : usualPace(of: seats)).map {
      $0 * RelayLimits.slowFactor
    }
    // Two pieces may be all but there.
    let isSlow = isLong && limit.map { time > $0 * (pieces + 2) } == true
    guard isSlow || isOver else { return }
    self[seat].pace = time / max(pieces, 1)
    self[seat].trial = (.zero, 0)
    if isSlow, isInLine, self[seat].isFit {
      noteSlow(seat)
    } else if limit.map({ time <= $0 * pieces }) ?? true {
      self[seat].slowTrials = 0
      if let parent = self[seat].parent { self[parent].complainers = [] }
    }
  }

  /// The fault may be the member's or its source's. It shows which when both have other neighbours.
  private mutating func noteSlow(_ seat: Seat) {
    let parent = self[seat].parent
    self[seat].slowTrials += 1
    self[seat].term = RelayLimits.firstTerm
    moveToEnd(seat)
    guard let parent else { return }
    self[parent].complainers.insert(seat)
    guard self[parent].complainers.count > 1 else { return }
    self[parent].complainers = []
    self[parent].restLeft = RelayLimits.rest
    passBy(parent)
  }

  private mutating func moveToEnd(_ seat: Seat) {
    self[seat].tenure = .zero
    let next = fitChildren(of: seat).first
    if next != nil || !self[seat].isFit { passBy(seat) }
    guard let next else { return }
    detach(seat)
    attach(seat, to: endOfLine(from: next, for: seat))
  }
}
