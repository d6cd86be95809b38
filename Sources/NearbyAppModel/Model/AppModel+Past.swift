import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

extension AppModel {
  func reloadPast() {
    start(.history) { [self, limit = state.history.limit] in
      let newest = await Result(awaiting: {
        Array(try await History().entries(matching: History.Filter(), limit: limit + 1).reversed())
      })
      if !Task.isCancelled { state.history.take(newest) }
    }
    let own = state.known.entries.compactMap(\.ownFolder?.path.raw)
    let places =
      state.programs.compactMap(\.folder).map { BytePath($0) } + own
      + [state.settings?.folder].compactMap { $0 }
    start(.trash) { [self, limit = state.trash.limit] in
      let newest = await Result(awaiting: { try await versions(in: Set(places), limit: limit + 1) })
      if !Task.isCancelled { state.trash.take(newest) }
    }
  }

  @concurrent private nonisolated func versions(in places: Set<BytePath>, limit: Int) async throws
    -> [EarlierVersion]
  {
    let setup = try await setup()
    return try await withOwnThread(named: "nearby-list") {
      var (versions, failure): (Set<EarlierVersion>, (any Error)?) = ([], nil)
      for place in places {
        do { versions.formUnion(try await setup.past(of: place).listing()) } catch { failure = error }
      }
      // A disk that is away must not hide what lies on the others.
      if versions.isEmpty, let failure { throw failure }
      return Array(versions.sorted { ($1.time, $0.path) < ($0.time, $1.path) }.prefix(limit))
    }
  }

  func restore(_ version: EarlierVersion) async throws {
    defer { reloadPast() }
    let rival = try await setup().restore(version)
    let name = [version.path].title()
    guard let sender = state.known.entries.first(where: { $0.id.description == rival && $0.isTrusted })?.name
    else {
      return user.tell("Restored \(name)")
    }
    let lines = [
      Line(
        "If \(sender) mirrors this file, its next pass will undo that. To keep it, copy it elsewhere.",
        .plain, height: 6)
    ]
    _ = try await ask(
      Dialog("Restored \(name.shortened(to: AppLimits.addressShown, ellipsis: "…"))", lines, yes: nil))
  }

  /// Those of `paths` that are still there, which must be some.
  func existing(_ paths: [BytePath]) throws -> [BytePath] {
    let found = paths.prefix(FrontEndLimits.namesShown).filter { (try? Folder.current.status(of: $0)) != nil }
    guard !found.isEmpty else { throw NearbyError(.systemFailure, "that has been moved or deleted since") }
    return found
  }

  func reloadWatches() {
    start(.watches) { [self, watches = BackgroundWatches(in: folders)] in
      let all = try? await withOwnThread(named: "nearby-watches") { @Sendable in watches.stopped(besides: [])
      }
      guard let all, !Task.isCancelled else { return }
      state.stoppedWatches = all.compactMap { if case .watch(let watch) = $0 { watch } else { nil } }
    }
  }

  func release(_ number: Int) async throws {
    let count = state.watches.filter { $0.number == number }.reduce(0) { $0 + $1.heldRemovals }
    let dialog = Dialog(
      "Remove \(Quantity.count(count, "file")) from the copy?", [Line("They go to its trash.", .plain)],
      yes: "Remove",
      isDestructive: true)
    if try await ask(dialog) != nil { try await control(ControlRequest(.accept, number: number)) }
  }

  func endWatch(_ number: Int) async throws {
    let dialog = Dialog(
      "End this mirror?", [Line("The copy stays as it is, and gets no more changes.", .plain)], yes: "End",
      isDestructive: true)
    guard try await ask(dialog) != nil else { return }
    defer { reloadWatches() }
    if try await BackgroundWatches(in: folders).remove(number) == nil {
      try await control(ControlRequest(.cancel, number: number))
    }
  }
}
