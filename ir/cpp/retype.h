// Changes the types of values in place, which LLVM's C interface cannot do.
#pragma once

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace clforge {
using namespace llvm;

// Gives the name of one global to another. Unlike takeName, it keeps a function's intrinsic ID
// right.
inline void moveName(GlobalValue &From, GlobalValue &To) {
  const std::string Name = From.getName().str();
  From.setName("");
  To.setName(Name);
}

// Puts a function of another type in the place of Old, and moves the name and the body there. The
// body still uses the arguments of Old.
inline Function *moveFunction(Function &Old, FunctionType *Signature) {
  Function *New = Function::Create(Signature, Old.getLinkage(), Old.getAddressSpace());
  Old.getParent()->getFunctionList().insert(Old.getIterator(), New);
  moveName(Old, *New);
  New->copyAttributesFrom(&Old);
  New->setComdat(Old.getComdat());
  New->copyMetadata(&Old, 0);
  for (auto [From, To] : zip(Old.args(), New->args()))
    To.takeName(&From);
  New->splice(New->end(), &Old);
  return New;
}

// Gives a function other types of parameters. A call that passes such a parameter on takes its new
// type too. The attributes of a parameter that changes are dropped.
inline Function *changeParameters(Function &Old, FunctionType *Signature) {
  Function *New = moveFunction(Old, Signature);
  LLVMContext &Context = New->getContext();
  for (auto [From, To] : zip(Old.args(), New->args())) {
    const bool Changes = From.getType() != To.getType();
    From.mutateType(To.getType());
    From.replaceAllUsesWith(&To);
    if (!Changes)
      continue;
    New->setAttributes(New->getAttributes().removeParamAttributes(Context, To.getArgNo()));
    for (const Use &Operand : To.uses()) {
      auto *Call = dyn_cast<CallBase>(Operand.getUser());
      if (!Call || Operand.getOperandNo() >= Call->getFunctionType()->getNumParams())
        continue;
      const FunctionType *Called = Call->getFunctionType();
      SmallVector<Type *> Types(Called->params());
      Types[Operand.getOperandNo()] = To.getType();
      Call->mutateFunctionType(FunctionType::get(Call->getType(), Types, Called->isVarArg()));
      Call->setAttributes(
          Call->getAttributes().removeParamAttributes(Context, Operand.getOperandNo()));
    }
  }
  Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
  return New;
}

// Replaces the pointer types and the target extension types throughout a module.
class Retyper final : ValueMapTypeRemapper, ValueMaterializer {
public:
  Retyper(Module &M, function_ref<Type *(Type *)> MapLeaf) : M(M), MapLeaf(MapLeaf) {}

  void run() {
    // Every new global exists before any constant is mapped, since constants refer to globals.
    for (GlobalVariable &Variable : M.globals())
      replaceVariable(Variable);
    for (GlobalAlias &Alias : make_early_inc_range(M.aliases()))
      replaceAlias(Alias);
    for (Function &F : M)
      replaceFunction(F);

    for (auto [Variable, Initializer] : Initializers)
      Variable->setInitializer(map(Initializer));
    for (auto [Alias, Aliasee] : Aliasees)
      Alias->setAliasee(map(Aliasee));
    for (Function &F : M)
      if (!Replaced.contains(&F))
        mapFunction(F);

    for (auto [Old, New] : Replaced)
      if (!isa<Function>(Old))
        Old->dropAllReferences();
    // The map would follow its keys as they are replaced.
    Values.clear();
    for (auto [Old, New] : Replaced) {
      Old->removeDeadConstantUsers();
      // Only named metadata can still refer to it.
      Constant *Heir = New;
      Old->replaceAllUsesWith(Old->getType() == New->getType() ? Heir
                                                               : PoisonValue::get(Old->getType()));
      Old->eraseFromParent();
    }
    renameIntrinsics();
  }

private:
  Type *remapType(Type *Old) override {
    if (Type *Known = Types.lookup(Old))
      return Known;
    Type *New = isa<PointerType, TargetExtType>(Old) ? MapLeaf(Old) : mapParts(Old);
    Types[Old] = New;
    return New;
  }

  Type *mapParts(Type *Old) {
    SmallVector<Type *> Parts;
    for (Type *Part : Old->subtypes())
      Parts.push_back(remapType(Part));
    if (ArrayRef(Parts) == Old->subtypes())
      return Old;
    if (auto *Array = dyn_cast<ArrayType>(Old))
      return ArrayType::get(Parts[0], Array->getNumElements());
    if (auto *Vector = dyn_cast<VectorType>(Old))
      return VectorType::get(Parts[0], Vector->getElementCount());
    if (auto *Signature = dyn_cast<FunctionType>(Old))
      return FunctionType::get(Parts[0], ArrayRef(Parts).drop_front(), Signature->isVarArg());
    auto *Struct = cast<StructType>(Old);
    if (Struct->isLiteral())
      return StructType::get(M.getContext(), Parts, Struct->isPacked());
    return StructType::create(M.getContext(), Parts, Struct->getName(), Struct->isPacked());
  }

  // An addrspacecast is invalid once both of its sides are in one address space.
  Value *materialize(Value *Old) override {
    auto *Cast = dyn_cast<ConstantExpr>(Old);
    if (!Cast || Cast->getOpcode() != Instruction::AddrSpaceCast)
      return nullptr;
    return ConstantExpr::getPointerBitCastOrAddrSpaceCast(map(Cast->getOperand(0)),
                                                          remapType(Cast->getType()));
  }

  ValueMapper mapper() {
    return {Values, RF_IgnoreMissingLocals | RF_ReuseAndMutateDistinctMDs, this, this};
  }

  Constant *map(Constant *Old) { return mapper().mapConstant(*Old); }

  bool changes(const GlobalValue &Global) {
    return remapType(Global.getType()) != Global.getType() ||
           remapType(Global.getValueType()) != Global.getValueType();
  }

  unsigned newSpace(const GlobalValue &Global) {
    return remapType(Global.getType())->getPointerAddressSpace();
  }

  void replaceVariable(GlobalVariable &Old) {
    GlobalVariable *New = &Old;
    if (changes(Old)) {
      New = new GlobalVariable(M, remapType(Old.getValueType()), Old.isConstant(), Old.getLinkage(),
                               nullptr, "", &Old, Old.getThreadLocalMode(), newSpace(Old));
      moveName(Old, *New);
      New->copyAttributesFrom(&Old);
      New->setComdat(Old.getComdat());
      New->copyMetadata(&Old, 0);
      Values[&Old] = New;
      Replaced[&Old] = New;
    }
    if (Old.hasInitializer())
      Initializers.emplace_back(New, Old.getInitializer());
  }

  void replaceAlias(GlobalAlias &Old) {
    // A new alias joins the end of the list that is being walked.
    if (!Old.getAliasee())
      return;
    GlobalAlias *New = &Old;
    if (changes(Old)) {
      New = GlobalAlias::create(remapType(Old.getValueType()), newSpace(Old), Old.getLinkage(), "",
                                &M);
      moveName(Old, *New);
      New->copyAttributesFrom(&Old);
      Values[&Old] = New;
      Replaced[&Old] = New;
    }
    Aliasees.emplace_back(New, Old.getAliasee());
  }

  void replaceFunction(Function &Old) {
    auto *Signature = cast<FunctionType>(remapType(Old.getFunctionType()));
    if (Signature == Old.getFunctionType())
      return;
    Function *New = moveFunction(Old, Signature);
    for (auto [From, To] : zip(Old.args(), New->args()))
      Values[&From] = &To;
    Values[&Old] = New;
    Replaced[&Old] = New;
  }

  void mapFunction(Function &F) {
    // Attributes such as byval hold types.
    AttributeList List = F.getAttributes();
    for (const unsigned Index : List.indexes())
      for (const Attribute Each : List.getAttributes(Index))
        if (Each.isTypeAttribute())
          List = List.replaceAttributeTypeAtIndex(M.getContext(), Index, Each.getKindAsEnum(),
                                                  remapType(Each.getValueAsType()));
    F.setAttributes(List);

    // ValueMapper::remapFunction would map the arguments' new types a second time.
    ValueMapper Mapper = mapper();
    Mapper.remapGlobalObjectMetadata(F);
    for (Instruction &Each : instructions(F)) {
      Mapper.remapInstruction(Each);
      Mapper.remapDbgRecordRange(&M, Each.getDbgRecordRange());
    }
    for (Instruction &Each : make_early_inc_range(instructions(F))) {
      if (!isa<AddrSpaceCastInst>(Each) || Each.getType() != Each.getOperand(0)->getType())
        continue;
      auto *Copy = new BitCastInst(Each.getOperand(0), Each.getType(), "", Each.getIterator());
      Copy->takeName(&Each);
      Copy->setDebugLoc(Each.getDebugLoc());
      Each.replaceAllUsesWith(Copy);
      Each.eraseFromParent();
    }
  }

  // The name of an overloaded intrinsic spells its types.
  void renameIntrinsics() {
    for (Function &F : make_early_inc_range(M)) {
      if (!F.isIntrinsic())
        continue;
      if (const std::optional<Function *> New = Intrinsic::remangleIntrinsicFunction(&F)) {
        F.replaceAllUsesWith(*New);
        F.eraseFromParent();
      }
    }
  }

  Module &M;
  function_ref<Type *(Type *)> MapLeaf;
  DenseMap<Type *, Type *> Types;
  ValueToValueMapTy Values;
  MapVector<GlobalValue *, GlobalValue *> Replaced;
  SmallVector<std::pair<GlobalVariable *, Constant *>> Initializers;
  SmallVector<std::pair<GlobalAlias *, Constant *>> Aliasees;
};

} // namespace clforge
