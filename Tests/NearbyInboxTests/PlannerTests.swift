import NearbyFiles
import NearbySystem
import Testing

@testable import NearbyInbox

/// The planner over every combination of what it is given, with no disk.
@Suite struct PlannerTests {
  struct Case: CustomStringConvertible {
    let intent: Offer.Intent
    let features: Offer.Features
    let policy: Inbox.ConflictPolicy
    let newcomer: Newcomer
    let found: Found

    var rules: Rules { Rules(intent: intent, features: features, policy: policy) }
    var fate: Fate { rules.fate(of: newcomer, over: found) }
    var occupant: Occupant? { if case .occupant(let occupant) = found { occupant } else { nil } }
    var description: String { "\(intent) \(features.words) \(policy) \(newcomer) \(found): \(fate)" }
  }

  static let kinds: [FileStatus.Kind] = [.file, .link, .folder]

  static let findings: [Found] =
    [.nothing, .protected]
    + kinds.flatMap { kind in
      Provenance.allCases.flatMap { provenance in
        (0..<128).map { bits in
          let bit = { (number: Int) in bits >> number & 1 == 1 }
          return .occupant(
            Occupant(
              kind: kind, isSpeltAlike: bit(0), hasSameContents: bit(1), isNewer: bit(2),
              lacksAttributes: bit(3),
              needsNewFile: bit(4), isInUse: bit(5), cameMeanwhile: bit(6), provenance: provenance))
        }
      }
    }

  /// The first case under `intent` that lacks the property. Offers that come to the same rules are tried once.
  func counterexample(_ intent: Offer.Intent, to holds: (Case, Rules, Fate) -> Bool) -> Case? {
    let bearing: [Offer.Features] = [.backup, .keepNewer, .archive, .force]
    var tried: Set<Rules> = []
    for policy in [Inbox.ConflictPolicy.rename, .overwrite, .skip] {
      for bits in 0..<16 {
        let features = Offer.Features(
          bearing.enumerated().filter { bits >> $0.offset & 1 == 1 }.map(\.element))
        let rules = Rules(intent: intent, features: features, policy: policy)
        // An inbox that skips declines a mirror.
        guard rules.replaces || !rules.isMirror, tried.insert(rules).inserted else { continue }
        for kind in Self.kinds {
          for turn in rules.isMirror ? [.own] : Newcomer.Turn.allCases {
            for isListed in rules.isMirror ? [false, true] : [false] {
              let newcomer = Newcomer(kind: kind, turn: turn, isInListedFolder: isListed)
              for found in Self.findings {
                let tried = Case(
                  intent: intent, features: features, policy: policy, newcomer: newcomer, found: found)
                if !holds(tried, rules, rules.fate(of: newcomer, over: found)) { return tried }
              }
            }
          }
        }
      }
    }
    return nil
  }

  @Test(arguments: [Offer.Intent.save, .update, .mirror])
  func nothingLeavesWithoutTheTrashOrWithoutLeave(intent: Offer.Intent) {
    let lacking = counterexample(intent) { tried, rules, fate in
      let disposal: Fate.Disposal
      switch fate {
      case .create: return tried.found == .nothing
      case .confirm(let updates):
        guard let occupant = tried.occupant, occupant.kind == tried.newcomer.kind, occupant.isSpeltAlike
        else { return false }
        let isFolder = occupant.kind == .folder
        return (isFolder || occupant.hasSameContents)
          && !(updates && (tried.policy == .skip || (!isFolder && occupant.needsNewFile)))
      case .respell:
        return intent == .mirror && tried.newcomer.isInListedFolder && tried.newcomer.kind == .folder
          && tried.occupant?.kind == .folder && tried.occupant?.isInUse == false
      case .number: return intent != .mirror
      case .keep, .refuse: return true
      case .replace(let kind), .remove(let kind): disposal = kind
      }
      guard let occupant = tried.occupant, !occupant.isInUse, tried.policy != .skip,
        intent != .save || tried.policy == .overwrite
      else { return false }
      let isOwnCopy = occupant.provenance == .sendersCopy && !occupant.cameMeanwhile
      let isNamesake = occupant.kind == tried.newcomer.kind && occupant.isSpeltAlike
      return (disposal != .sendersCopy || (isOwnCopy && !tried.features.contains(.backup)))
        && (disposal != .receiversWork || intent != .update || tried.features.contains(.force))
        && (isNamesake || tried.newcomer.isInListedFolder)
    }
    #expect(lacking == nil)
  }

  @Test(arguments: zip([Offer.Intent.check, .preview], [Offer.Intent.save, .mirror]))
  func aCheckNamesExactlyWhatARunWouldChange(check: Offer.Intent, run: Offer.Intent) {
    let lacking = counterexample(check) { tried, rules, fate in
      let real = Rules(intent: run, features: tried.features, policy: tried.policy)
      guard !rules.isCarriedOut, real.fate(of: tried.newcomer, over: tried.found) == fate else {
        return false
      }
      let isNamed = fate.outcome(isCarriedOut: false, isRenamed: false) != nil
      return isNamed == (fate != .confirm(updates: false))
    }
    #expect(lacking == nil)
  }

  static let table: [(Provenance, isNewer: Bool, update: Fate, force: Fate)] = [
    (.sendersCopy, false, .replace(.sendersCopy), .replace(.sendersCopy)),
    (.sendersCopy, true, .replace(.sendersCopy), .replace(.sendersCopy)),
    (.touchedCopy, true, .replace(.fullTime), .replace(.fullTime)),
    (.changed, false, .keep(.changed), .replace(.receiversWork)),
    (.moved, false, .keep(.moved), .replace(.receiversWork)),
    (.unknown, true, .keep(.newer), .replace(.receiversWork)),
    (.unknown, false, .replace(.fullTime), .replace(.fullTime)),
  ]

  @Test(arguments: table.indices) func whoseAFileIsDecidesItsFate(row: Int) {
    let (provenance, isNewer, update, force) = Self.table[row]
    func fate(_ intent: Offer.Intent, _ features: Offer.Features, _ policy: Inbox.ConflictPolicy) -> Fate {
      Rules(intent: intent, features: features, policy: policy).fate(
        of: Newcomer(kind: .file),
        over: .occupant(Occupant(kind: .file, isNewer: isNewer, provenance: provenance)))
    }
    #expect([fate(.update, [], .rename), fate(.update, [], .overwrite)] == [update, update])
    #expect(
      [fate(.mirror, [], .rename), fate(.update, .force, .rename), fate(.save, [], .overwrite)] == [
        force, force, force,
      ])
    #expect([fate(.update, .force, .skip), fate(.save, .force, .rename)] == [.keep(.policy), .number])
    #expect((fate(.mirror, .keepNewer, .rename) == .keep(.keepNewer)) == isNewer)
  }

  @Test func theRecordSaysWhoseAFileIs() {
    let own = Provenance.Note(size: 1, modified: 1, isOfThisSender: true)
    var (others, moved, older, announced) = (own, own, own, own)
    (others.isOfThisSender, moved.isMoved, older.modified) = (false, true, 0)
    (announced.size, announced.since) = (2, 0)
    let rows: [([Provenance.Note], Provenance.Evidence, Provenance)] = [
      ([], .none, .unknown), ([own], .none, .sendersCopy), ([others], .none, .unknown),
      ([older], .none, .changed),
      ([moved], .copyUnchanged, .moved), ([own, moved], .none, .moved), ([older, own], .none, .sendersCopy),
      ([announced], .none, .unknown), ([], .copyUnchanged, .sendersCopy), ([], .copyTouched, .changed),
      ([own], .copyTouched, .touchedCopy), ([own], .onlyCopyTouched, .changed),
      ([others], .onlyCopyTouched, .unknown), ([older], .onlyCopyTouched, .changed),
      ([], .onlyCopyTouched, .changed),
    ]
    for (notes, stamp, expected) in rows {
      #expect(Provenance(size: 1, modified: 1, notes: notes, stamp: stamp) == expected, "\(notes) \(stamp)")
    }
  }
}
