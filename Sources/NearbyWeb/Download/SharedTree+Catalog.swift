import Nearby
import NearbyTransfer

/// The files as they are at each request, under the rules that hold for fetchers.
extension SharedTree: Catalog {
  var text: String? { nil }

  func listing(of path: RelativePath) async throws -> Listing? {
    try await ifShared {
      var entries: [Entry] = []
      try await list(path) { entries.append($0) }
      return entries.first?.depth == 0 ? nil : Listing(entries: entries)
    }
  }

  func choose(_ paths: [RelativePath]) async throws -> ChosenEntries? {
    try await ifShared { try await source(of: paths).choose([]) }
  }

  private func ifShared<Value>(_ body: () async throws -> Value?) async throws -> Value? {
    do {
      return try await body()
    } catch let error as NearbyError where error.code == .notShared {
      return nil
    }
  }
}
