#include <iostream>
#include <random>
using namespace std;
int main() {
    int bet; cout << "Your bet: "; cin >> bet;
    random_device d; mt19937 g(d()); uniform_int_distribution<> die(1,6);
    int first = die(g); int second = die(g);
    cout << "You rolled " << first << " and " << second << " for a total of " << first + second << endl;
    if (first + second >= 7) cout << "You win " << 2 * bet << endl; else cout << "You lose " << bet << endl;
}
