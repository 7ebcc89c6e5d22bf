// LLVM's scalar evolution, for the addresses of the loads and stores of a function.
#pragma once

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

namespace clforge {

using namespace llvm;

class Evolution {
public:
  explicit Evolution(Function &F)
      : LibraryNames(F.getParent()->getTargetTriple()), Library(LibraryNames), Assumptions(F),
        Dominators(F), Loops(Dominators), Scalars(F, Library, Assumptions, Dominators, Loops) {}

  // The bytes by which an access moves in each iteration of its innermost loop, unless an index
  // wraps around.
  std::optional<int64_t> step(Instruction &Access) {
    Loop *L = Loops.getLoopFor(Access.getParent());
    if (!L)
      return std::nullopt;
    PredicatedScalarEvolution Predicated(Scalars, *L);
    const SCEVAddRecExpr *Address = Predicated.getAsAddRec(getLoadStorePointerOperand(&Access));
    if (!Address || Address->getLoop() != L)
      return std::nullopt;
    const auto *Step = dyn_cast<SCEVConstant>(Address->getStepRecurrence(Scalars));
    return Step ? Step->getAPInt().trySExtValue() : std::nullopt;
  }

  // The bytes from the address of one access to that of another, if that is a constant.
  std::optional<int64_t> distance(Instruction &From, Instruction &To) {
    const SCEV *Difference =
        Scalars.getMinusSCEV(Scalars.getSCEV(getLoadStorePointerOperand(&To)),
                             Scalars.getSCEV(getLoadStorePointerOperand(&From)));
    const auto *Bytes = dyn_cast<SCEVConstant>(Difference);
    return Bytes ? Bytes->getAPInt().trySExtValue() : std::nullopt;
  }

  // Builds, in the preheader of the accesses' loop, the address of each in the first iteration and
  // in the last. Returns the condition that an index wraps around in between, or null if some
  // address is not an affine function of the iteration.
  Value *expandEnds(ArrayRef<Value *> Accesses, SmallVectorImpl<Value *> &Ends) {
    Loop *L = Loops.getLoopFor(cast<Instruction>(Accesses.front())->getParent());
    if (!L || !L->getLoopPreheader())
      return nullptr;
    PredicatedScalarEvolution Predicated(Scalars, *L);
    const SCEV *Count = Predicated.getBackedgeTakenCount();
    if (isa<SCEVCouldNotCompute>(Count))
      return nullptr;

    SmallVector<const SCEV *> Expressions;
    for (Value *Access : Accesses) {
      Value *Pointer = getLoadStorePointerOperand(Access);
      const SCEV *Address = Scalars.getSCEV(Pointer);
      if (Scalars.isLoopInvariant(Address, L)) {
        Expressions.append(2, Address);
        continue;
      }
      const SCEVAddRecExpr *Moving = Predicated.getAsAddRec(Pointer);
      if (!Moving || Moving->getLoop() != L || !Moving->isAffine())
        return nullptr;
      Expressions.append({Moving->getStart(), Moving->evaluateAtIteration(Count, Scalars)});
    }

    Instruction *Place = L->getLoopPreheader()->getTerminator();
    SCEVExpander Expander(Scalars, "end");
    auto IsSafe = [&](const SCEV *Each) { return Expander.isSafeToExpandAt(Each, Place); };
    if (!IsSafe(Count) || !all_of(Expressions, IsSafe))
      return nullptr;
    for (const SCEV *Each : Expressions)
      Ends.push_back(Expander.expandCodeFor(Each, Each->getType(), Place));
    return Expander.expandCodeForPredicate(&Predicated.getPredicate(), Place);
  }

private:
  TargetLibraryInfoImpl LibraryNames;
  TargetLibraryInfo Library;
  AssumptionCache Assumptions;
  DominatorTree Dominators;
  LoopInfo Loops;
  ScalarEvolution Scalars;
};

} // namespace clforge
