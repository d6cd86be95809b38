import Nearby
import NearbySystem

/// What a member has been told by its sender, and the pieces that it holds. It does no I/O.
///
/// It takes only pieces that a step has named, and those are all that it has to give.
struct PieceStore {
  private struct Missing {
    let name: PieceName
    var source: Int?
  }

  private(set) var contacts: [Int: RelayContact] = [:]
  private(set) var admitted: Set<DeviceID> = []
  /// What the sender has yet to be told.
  var reports: [RelayMessage] = []

  private var unused: Queue<RelayMessage.Step> = Queue()
  private var usedCount: Int = 0
  private var recent: Queue<PieceName?> = Queue()
  private var missing: [Missing] = []
  private var held: [PieceName: [UInt8]] = [:]

  subscript(name: PieceName) -> [UInt8]? { held[name] }

  /// Takes a message of the sender's. A piece must have been checked against its name.
  mutating func take(_ message: RelayMessage) throws {
    guard reports.count <= RelayLimits.unsentReports else { throw Violation("it reads none of its replies") }
    switch message {
    case .step(let step): try add(step)
    case .member(let number, let contact): contacts[number] = contact
    case .admit(let id): admitted.insert(id)
    case .fetch(let name, let source):
      guard source.map({ contacts[$0] != nil }) ?? true else { throw Violation("it named an unknown member") }
      if let place = missing.firstIndex(where: { $0.name == name }) { missing[place].source = source }
    case .piece(let name, let packed): put(packed, named: name)
    default: throw message.outOfPlace
    }
    guard max(contacts.count, admitted.count) <= RelayLimits.namedMembers else {
      throw Violation("it named too many members")
    }
  }

  /// Keeps a piece that has been checked against its name, if it is missing.
  mutating func put(_ packed: [UInt8], named name: PieceName) {
    guard let place = missing.firstIndex(where: { $0.name == name }) else { return }
    missing.remove(at: place)
    held[name] = packed
    reports.append(.have(name))
  }

  /// The pieces to fetch from a member, in order.
  func due(from source: Int) -> [PieceName] { missing.filter { $0.source == source }.map(\.name) }

  /// Whether what is due from a member differs from what it has been `asked` for, by more than that some has come.
  func hasNews(for source: Int, beyond asked: [PieceName]) -> Bool {
    guard missing.contains(where: { $0.source == source }) else { return !asked.isEmpty }
    return missing.contains { ($0.source == source) != asked.contains($0.name) }
  }

  /// Gives up what was to come from a member.
  mutating func miss(_ source: Int) {
    guard !due(from: source).isEmpty else { return }
    for place in missing.indices where missing[place].source == source { missing[place].source = nil }
    reports.append(.missed(member: source))
  }

  /// The piece of the next step, if both are here.
  var nextPiece: [UInt8]? {
    switch unused.first?.filling {
    case .named(let name): held[name]
    case .enclosed(let packed): packed
    case nil: nil
    }
  }

  mutating func useStep() -> (script: [UInt8], piece: [UInt8])? {
    guard let piece = nextPiece, let step = unused.popFirst() else { return nil }
    usedCount += 1
    reports.append(.used(usedCount))
    return (step.script, piece)
  }

  private mutating func add(_ step: RelayMessage.Step) throws {
    guard unused.count < RelayLimits.openSteps.upperBound else {
      throw Violation("it gave too many steps at once")
    }
    if let name = step.name {
      guard held[name] == nil, !missing.contains(where: { $0.name == name }) else {
        throw Violation("it named a piece twice")
      }
      missing.append(Missing(name: name))
    }
    unused.append(step)
    recent.append(step.name)
    if recent.count > RelayLimits.keptSteps, let dropped = recent.popFirst() ?? nil { held[dropped] = nil }
  }
}
