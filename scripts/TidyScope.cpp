// A plugin that keeps clang-tidy out of system headers. It reports nothing
// there, but some checks walk them, and that took most of its time.

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace clang;

namespace {

class NarrowScope : public ASTConsumer {
public:
  void HandleTranslationUnit(ASTContext &context) override {
    // A precompiled header holds only system headers, so it is not loaded.
    std::vector<Decl *> own;
    for (Decl *decl : context.getTranslationUnitDecl()->noload_decls())
      if (decl->getLocation().isValid() &&
          !context.getSourceManager().isInSystemHeader(decl->getLocation()))
        own.push_back(decl);
    context.setTraversalScope(own);
  }
};

class NarrowScopeAction : public PluginASTAction {
public:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 llvm::StringRef) override {
    return std::make_unique<NarrowScope>();
  }
  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

} // namespace

static const FrontendPluginRegistry::Add<NarrowScopeAction>
    registration("narrow-scope", "Traverse only the project's declarations");
