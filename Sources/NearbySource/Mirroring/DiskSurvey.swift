import NearbyFiles
import NearbySystem

/// Tells one walk which folders are away: those on a known disk that is not mounted, and behind a known link that
/// leads nowhere. It learns the disks and links that the walk meets. It blocks.
struct DiskSurvey {
  static let missingDisk: String = "its disk is no longer mounted, so its copy stays"
  static let missingTarget: String = "the folder that its link led to is gone, so its copy stays"

  private let known: KnownDisks
  private let before: KnownDisks.Places
  private let forgets: Bool
  private let heeds: Bool
  private var met: KnownDisks.Places = KnownDisks.Places()
  private var missing: KnownDisks.Places = KnownDisks.Places()
  /// The mounts that the walk has been on.
  private var mounts: Set<[UInt64]> = []
  /// The missing disks' mount points: as they are now, or where they are gone, by the folders that held them.
  private var barePoints: Set<FileStatus.Identity> = []
  private var gonePoints: [FileStatus.Identity: Set<BytePath>] = [:]

  init?(_ options: Source.Options) {
    guard let known = options.knownDisks ?? options.diskFile.map(KnownDisks.init) else { return nil }
    (self.known, before, forgets) = (known, known.places, options.forgetsMissingDisks)
    heeds = !options.forgetsMissingDisks && !options.onlyLearnsDisks
  }

  /// Why a path that was named, or a link that is followed, is away, if it is. Call it before walking there.
  mutating func absence(at location: BytePath) -> String? {
    var reason: String?
    for step in sequence(first: location, next: { $0.components.count > 1 ? $0.parent : nil }) {
      guard (try? Folder.current.status(of: step))?.kind == .link, let name = step.lastComponent else {
        continue
      }
      let link = step.parent.resolvedInPart.appending(name)
      let target = try? Folder.current.status(of: step, followingLink: true)
      if target?.kind == .folder { met.links.insert(link) }
      guard target == nil, before.links.contains(link) else { continue }
      missing.links.insert(link)
      reason = Self.missingTarget
    }
    let place = location.resolvedInPart
    for point in before.missing(around: place) {
      missing.disks.insert(point)
      if point.holds(place) {
        reason = Self.missingDisk
      } else if let bare = try? Folder.current.status(of: point) {
        barePoints.insert(bare.identity)
      } else if let outer = try? Folder.current.status(of: point.parent), let name = point.lastComponent {
        gonePoints[outer.identity, default: []].insert(name)
      }
    }
    // One that goes before the walk gets there must not be taken for empty.
    met.disks.formUnion(before.disks.filter { place.holds($0) || $0.holds(place) }.subtracting(missing.disks))
    return heeds ? reason : nil
  }

  func isBarePoint(_ folder: FileStatus) -> Bool { heeds && barePoints.contains(folder.identity) }

  /// The names in a folder at which a disk was mounted, and which have gone with it.
  func gonePoints(in folder: FileStatus.Identity?) -> Set<BytePath> {
    heeds ? folder.flatMap { gonePoints[$0] } ?? [] : []
  }

  mutating func enter(_ folder: WalkedFolder) {
    guard let facts = try? folder.handle.inheritance(), mounts.insert([facts.mount, facts.device]).inserted,
      case let point = KnownDisks.mountPoint(of: folder.location.resolvedInPart), point != "/"
    else { return }
    met.disks.insert(point)
  }

  /// Stores what has been learnt. Returns false if a disk has gone meanwhile, so that the walk has to begin anew.
  func finish() -> Bool {
    known.change(adding: met, removing: forgets ? missing : KnownDisks.Places())
    return met.disks.allSatisfy { KnownDisks.isMounted($0) != false }
  }
}
