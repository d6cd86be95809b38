import NearbySystem

/// The part of a pattern that stands for one name.
enum NamePattern: ItemPattern {
  case literal([UInt8])
  /// With the bytes that follow its last wildcard.
  case wildcard(Wildcard, ending: [UInt8])
  case any

  func matches(_ name: ArraySlice<UInt8>) -> Bool {
    switch self {
    case .literal(let bytes): name == bytes[...]
    case .wildcard(let wildcard, let ending):
      name.suffix(ending.count) == ending[...] && wildcard.matches(name)
    case .any: true
    }
  }
}
